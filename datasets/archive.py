"""Finding a data set's files in a folder or zip, nested or not, and reading them."""

import io
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import UserError

MAX_NESTING = 4
MAX_MEMBER_BYTES = 4 * 2**30


class Member(NamedTuple):
    path: str
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2].lower()


class Archive:
    """The wanted files of a source, by name in any letter case."""

    def __init__(self, label: str, members: list[Member]) -> None:
        self.label = label
        self._members: dict[str, Member] = {}
        for member in members:
            first = self._members.setdefault(member.name, member)
            if first is not member and self._bytes(first) != self._bytes(member):
                raise UserError(
                    f"{label} holds both {first.path} and {member.path}, which differ. "
                    "Pass a source with one copy of the data set."
                )

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def open(self, name: str) -> IO[bytes]:
        if name not in self:
            raise UserError(f"{self.label} lacks {name}. Pass the publisher's whole archive.")
        return io.BytesIO(self._bytes(self._members[name.lower()]))

    def damaged(self, name: str, cause: object) -> UserError:
        cause = str(cause).strip().rstrip(".")
        return UserError(
            f"{name} in {self.label} is truncated or damaged: {cause}. Fetch it again."
        )

    @contextmanager
    def parsing(self, name: str) -> Iterator[IO[bytes]]:
        """Open a file for a parser. Whatever the parser raises means that the file is damaged."""
        file = self.open(name)
        try:
            yield file
        except MemoryError:
            raise
        except Exception as error:
            raise self.damaged(name, error) from error

    def numbers(self, name: str, width: int, columns: Sequence[int] | None = None) -> NDArray:
        """Columns of a table of `width` whitespace-separated numbers. The last has no gaps."""
        import pandas as pd

        with self.parsing(name) as file:
            table = pd.read_csv(file, sep=r"\s+", header=None, dtype=np.float64)
            if table.shape[1] != width:
                raise ValueError(f"it has {table.shape[1]} columns, not {width}")
            if (short := table[width - 1].isna()).any():
                raise ValueError(f"row {short.argmax() + 1} has fewer than {width} numbers")
        return np.asarray(table if columns is None else table[list(columns)])

    def classes(self, name: str, values: NDArray, codes: Sequence[int]) -> NDArray:
        """The place of each label of the file `name` in `codes`."""
        matches = values[:, None] == np.array(codes)
        if not (known := matches.any(axis=1)).all():
            row = known.argmin()
            raise self.damaged(name, f"row {row + 1} has the unknown label {values[row]:g}")
        return np.asarray(matches.argmax(axis=1))

    def _bytes(self, member: Member) -> bytes:
        try:
            with _opened(member) as file:
                return file.read()
        except _ZIP_ERRORS as error:
            raise self.damaged(member.path, error) from error


_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeDecodeError)


def files_on_disk(source: Path, pattern: str) -> list[Path]:
    """The files that `open_archive` may read."""
    if source.is_file():
        return [source]
    paths = (path for path in sorted(source.rglob("*")) if path.is_file())
    return [path for path in paths if _matches(path.as_posix(), rf"{pattern}|[^/]*\.zip")]


@contextmanager
def open_archive(source: Path, pattern: str, label: str) -> Iterator[Archive]:
    """The files of `source` whose paths end in `pattern`. Messages call the source `label`."""
    members = [
        Member(path.as_posix(), path.stat().st_size, partial(io.FileIO, path))
        for path in files_on_disk(source, pattern)
    ]
    with ExitStack() as stack:
        # Unpacked files win over the zip that they came from.
        for depth in range(MAX_NESTING + 1):
            if wanted := [member for member in members if _matches(member.path, pattern)]:
                yield Archive(label, wanted)
                return
            zips = [m for m in members if depth == 0 or _matches(m.path, r"[^/]*\.zip")]
            members = [inner for outer in zips for inner in unzip(outer, depth > 0, label, stack)]
    raise UserError(
        f"{label} is the wrong archive or folder: it holds none of this data set's files."
    )


def _matches(path: str, pattern: str) -> bool:
    litter = "__MACOSX/" in path or path.rpartition("/")[2].startswith("._")
    return not litter and re.search(rf"(^|/)({pattern})$", path, re.IGNORECASE) is not None


def _opened(member: Member) -> IO[bytes]:
    if member.size > MAX_MEMBER_BYTES:
        raise UserError(f"{member.path} is over the limit of {MAX_MEMBER_BYTES >> 30} GB a file.")
    return member.open()


def unzip(member: Member, nested: bool, label: str, stack: ExitStack) -> list[Member]:
    try:
        file = stack.enter_context(_opened(member))
        if nested:  # seeking in a compressed stream reads it again from its start
            copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(file, copy)
            file = copy
        zipped = zipfile.ZipFile(file)
    except _ZIP_ERRORS as error:
        own_name = member.name.endswith(".zip") and not label.lower().endswith(member.name)
        where = f"{member.name} in {label}" if own_name else label
        raise UserError(
            f"{where} is truncated, or is not a zip archive ({error}). "
            "Fetch it again, or unpack it and pass the folder."
        ) from error
    return [
        Member(info.filename.replace("\\", "/"), info.file_size, partial(zipped.open, info))
        for info in zipped.infolist()
    ]
