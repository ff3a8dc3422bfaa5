"""Finding a data set's files in a folder or zip, nested or not, and reading them."""

import io
import re
import shutil
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from .errors import UserError

T = TypeVar("T")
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
        self._members: dict[str, list[Member]] = defaultdict(list)
        for member in members:
            self._members[member.name].append(member)

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def each(self, parse: Callable[[str, IO[bytes]], T]) -> list[T]:
        """What `parse` makes of every file, given its path too, in the order of the paths."""
        members = sorted((m for same in self._members.values() for m in same), key=lambda m: m.path)
        return [self._parsed(parse, member.path, self._bytes(member)) for member in members]

    def damaged(self, name: str, cause: object) -> UserError:
        cause = str(cause).strip().rstrip(".")
        return UserError(
            f"{name} in {self.label} is truncated or damaged: {cause}. Fetch it again."
        )

    @contextmanager
    def parsing(self, name: str, *, streamed: bool = False) -> Iterator[IO[bytes]]:
        """Open a file for a parser. Unless it is `streamed`, it is read into memory first."""
        if name not in self:
            raise UserError(f"{self.label} lacks {name}. Pass the publisher's whole archive.")
        first, *copies = self._members[name.lower()]
        for copy in copies:
            if self._bytes(first) != self._bytes(copy):
                raise UserError(
                    f"{self.label} holds both {first.path} and {copy.path}, which differ. "
                    "Pass a source with one copy of the data set."
                )
        with (
            self._blaming(name),
            _opened(first) if streamed else io.BytesIO(self._bytes(first)) as file,
        ):
            yield file

    def numbers(
        self,
        name: str,
        width: int,
        columns: Sequence[int] | None = None,
        *,
        gaps_at_end: bool = False,
    ) -> NDArray:
        """Columns of a table of `width` whitespace-separated numbers.

        A gap in the last column is taken for a short row, unless the file has `gaps_at_end`.
        """
        import pandas as pd

        with self.parsing(name) as file:
            table = pd.read_csv(file, sep=r"\s+", header=None, dtype=np.float64)
            if table.shape[1] != width:
                raise ValueError(f"it has {table.shape[1]} columns, not {width}")
            if not gaps_at_end and (short := table[width - 1].isna()).any():
                raise ValueError(f"row {short.argmax() + 1} has fewer than {width} numbers")
        return np.asarray(table if columns is None else table[list(columns)])

    def classes(self, name: str, values: NDArray, codes: Sequence[int]) -> NDArray:
        """The place of each label of the file `name` in `codes`."""
        matches = values[:, None] == np.array(codes)
        if not (known := matches.any(axis=1)).all():
            row = known.argmin()
            raise self.damaged(name, f"row {row + 1} has the unknown label {values[row]:g}")
        return np.asarray(matches.argmax(axis=1))

    @contextmanager
    def _blaming(self, name: str) -> Iterator[None]:
        """Whatever a parser raises means that its file is damaged."""
        try:
            yield
        except (MemoryError, UserError):
            raise
        except Exception as error:
            raise self.damaged(name, error) from error

    def _parsed(self, parse: Callable[[str, IO[bytes]], T], path: str, content: bytes) -> T:
        with self._blaming(path):
            return parse(path, io.BytesIO(content))

    def _bytes(self, member: Member) -> bytes:
        try:
            with _opened(member) as file:
                return file.read()
        except _ZIP_ERRORS as error:
            raise self.damaged(member.path, error) from error


class SevenZip(Archive):
    """Has no files by name, since reaching one means unpacking all before it."""

    def __init__(self, label: str, path: Path, pattern: str) -> None:
        super().__init__(label, [])
        self._path, self._pattern = path, pattern

    def each(self, parse: Callable[[str, IO[bytes]], T]) -> list[T]:
        from .sevenzip import read_7z

        found: dict[str, T] = {}
        with self._blaming("the 7z archive"):
            read_7z(
                self._path,
                lambda path, size: _matches(path, self._pattern) and size <= MAX_MEMBER_BYTES,
                lambda path, content: found.update({path: self._parsed(parse, path, content)}),
            )
        if not found:
            raise _wrong(self.label)
        return [found[path] for path in sorted(found)]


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
    if source.is_file():
        with source.open("rb") as file:
            is_7z = file.read(4) == b"7z\xbc\xaf"
        if is_7z:
            yield SevenZip(label, source, pattern)
            return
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
    raise _wrong(label)


def _wrong(label: str) -> UserError:
    return UserError(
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
