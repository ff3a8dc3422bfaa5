"""Finding a user's files, and what their paths say."""

import io
import re
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..archive import Member, unzip
from ..errors import UserError, unknown
from .layout import MAX_BYTES, too_large
from .names import natural_order

MAX_FILES = 100_000
FIELDS = ("subject", "label", "recording", "sensor")
ENDING = re.compile(r"\.(csv|tsv|txt|dat)(\.(gz|bz2|xz))?$|\.(parquet|pq)$", re.IGNORECASE)
SENSOR = re.compile(
    r"(?<![a-z])(linear[ _])?([a-z]*(accelerometer|acceleration|gyroscope|magnetometer)[a-z]*"
    r"|gravity|orientation|barometer|accel|acc|gyro|gyr|mag)(?![a-z])",
    re.IGNORECASE,
)
_RATE = re.compile(r"\d+(\.\d+)?\s*hz", re.IGNORECASE)
# What phone apps, spreadsheets and authors put beside the recordings.
_ASIDE = re.compile(r"(^|/)(meta/|(metadata|annotation|readme|licen[cs]e)\.[^/]*$)", re.IGNORECASE)
_HIDDEN = re.compile(r"(^|/)(\.|__MACOSX/|~\$)")


class File(NamedTuple):
    member: Member
    fields: dict[str, str]  # those of `FIELDS` that its path gives
    take: str  # the same for all sensors of one recording


def split_pattern(text: str) -> tuple[Path, str | None]:
    """A path such as `data/{label}/*.csv`, as its folder and the pattern below that."""
    path = Path(text).expanduser()
    wild = [n for n, part in enumerate(path.parts) if re.search(r"[{*]", part)]
    if path.exists() or not wild:
        return path, None
    return Path(*path.parts[: wild[0]]), "/".join(path.parts[wild[0] :])


def on_disk(source: Path) -> list[Path]:
    """The files that `find_files` may read."""
    if not source.is_dir():
        return [source]
    paths: list[Path] = []
    for count, path in enumerate(source.rglob("*")):
        if count > 10 * MAX_FILES or len(paths) > MAX_FILES:
            raise UserError(f"{source} is over the limit of {MAX_FILES:,} files. Pass a part.")
        wanted = ENDING.search(path.name) or path.suffix.lower() == ".zip"
        if wanted and not _HIDDEN.search(path.relative_to(source).as_posix()) and path.is_file():
            paths.append(path)
    return sorted(paths)


def find_files(source: Path, pattern: str | None, stack: ExitStack, notes: list[str]) -> list[File]:
    """The tables in `source`. A zip counts as a folder, and stays open as long as `stack`."""
    members = []
    for path in on_disk(source):
        name = path.relative_to(source).as_posix() if source.is_dir() else path.name
        member = Member(name, path.stat().st_size, partial(io.FileIO, path))
        if path.suffix.lower() == ".zip":
            folder = f"{name[:-4]}/" if source.is_dir() else ""
            inside = unzip(member, False, str(path), stack)
            members += [
                inner._replace(path=folder + inner.path)
                for inner in inside
                if ENDING.search(inner.path) and not _HIDDEN.search(inner.path)
            ]
        else:
            members.append(member)
    if sum(member.size for member in members) > MAX_BYTES:
        raise too_large(source)

    matcher = re.compile(_expression(pattern or "*"), re.IGNORECASE)
    files = []
    for member in sorted(members, key=lambda member: natural_order(member.path)):
        # A single file's folders can hold its label too.
        whole = source.as_posix() if member.path == source.name else member.path
        if len(members) > 1 and _ASIDE.search(member.path):
            notes.append(f"{member.path} is left out: it is not a recording")
        elif match := matcher.search(whole):
            files.append(_described(member, match))
        else:
            notes.append(f"{member.path} is left out: it does not fit the pattern")
    if not files:
        fitting = f" whose path fits {pattern}" if pattern else ""
        raise UserError(f"{source} holds no CSV, TSV or Parquet file{fitting}.")
    return files


def _expression(pattern: str) -> str:
    """A pattern fits the end of a path. A field or `*` stays within one folder or file name."""
    expression, seen = "", set()
    for part in re.split(r"(\{[^{}]*\}|\*\*/|\*+)", pattern.replace("\\", "/").removeprefix("./")):
        if part.startswith("{") and part.endswith("}"):
            if (name := part[1:-1].strip().lower()) not in FIELDS:
                raise unknown("field in the pattern", part, (f"{{{field}}}" for field in FIELDS))
            expression += f"(?P={name})" if name in seen else f"(?P<{name}>[^/]+?)"
            seen.add(name)
        else:
            wild = "(?:[^/]+/)*" if part == "**/" else "[^/]*"
            expression += wild if part.startswith("*") else re.escape(part)
    return rf"(?:^|/){expression}(?:{ENDING.pattern}|(?:\.gz|\.bz2|\.xz)?$)"


def _described(member: Member, match: re.Match[str]) -> File:
    fields, take = match.groupdict(), match.string
    if "sensor" in fields:
        take = take[: match.start("sensor")] + take[match.end("sensor") :]
    elif sensors := [found[0] for found in SENSOR.finditer(member.path)]:
        fields["sensor"], take = sensors[-1], SENSOR.sub("", take)
    return File(member, fields, ENDING.sub("", _RATE.sub("", take) if "sensor" in fields else take))
