"""A file of delimited text: its encoding, where its header is, and its lines in blocks."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

import charset_normalizer
import numpy as np

from ..archive import Member
from ..errors import UserError
from .cells import Block, Table, is_missing, is_number, mostly_numbers
from .columns import key, usual_role
from .layout import MAX_BYTES, Layout, too_large
from .rows import Dialect, Rows, is_blank

HEAD_BYTES = 2**20
SAMPLE_LINES = 200
BLOCK_BYTES = 2**22
THREADS = 2
_UNPACKERS: dict[str, Callable[..., Any]] = {"gz": gzip.open, "bz2": bz2.open, "xz": lzma.open}
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def read_text(member: Member, layout: Layout) -> Table | None:
    """None if the file has no rows."""
    with _opened(member) as file:
        head = file.read(HEAD_BYTES)
    head = head[: head.rfind(b"\n")] if len(head) == HEAD_BYTES else head
    decoded = charset_normalizer.from_bytes(
        head, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]
    ).best()
    if decoded is None:
        raise UserError(f"{member.path} is not text. Save it as CSV in UTF-8.")
    numbered = enumerate(io.StringIO(str(decoded), newline=None), 1)
    filled = ((number, line.rstrip("\n")) for number, line in numbered if not is_blank(line))
    lines = dict(islice(filled, SAMPLE_LINES))
    if len(lines) < 2:
        return None
    try:
        dialect = Dialect.of(list(lines.values())[len(lines) // 2 :][-20:])
        rows = {number: dialect.cells(line) for number, line in lines.items()}
    except csv.Error as error:
        raise UserError(
            f"{member.path}, lines {min(lines)} to {max(lines)}: no separator divides them alike. "
            "Save it as CSV with the same columns on each line."
        ) from error

    width = Counter(map(len, rows.values())).most_common(1)[0][0]
    full = [row for row in rows.values() if len(row) == width]
    columns = [list(cells) for cells in zip(*full[len(full) // 2 :], strict=True)]
    header, first_line = _header(member.path, rows, columns, layout)
    data = [row for number, row in rows.items() if number >= first_line and len(row) == width]
    numeric = [mostly_numbers([row[n] for row in data]) for n in range(width)]
    commas = [c for row in data for c, kind in zip(row, numeric, strict=True) if kind and "," in c]
    thousands = all(re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+", cell) for cell in commas)
    if commas and thousands and dialect.separator != ";":
        line = next(number for number, row in rows.items() if commas[0] in row)
        raise UserError(
            f"{member.path}, line {line}: {commas[0]!r} could be a fraction or thousands. "
            "Save it with decimal points and no thousands separator."
        )
    decimal_comma = any(map(is_number, commas))
    # Names stay text, as they may have more digits than a float holds.
    named = {
        key(n or "") for n in (layout.subject_column, layout.label_column, layout.recording_column)
    }
    floats = [
        kind and not decimal_comma and usual_role(name) in (None, "time") and key(name) not in named
        for name, kind in zip(header, numeric, strict=True)
    ]
    blocks = _blocks(member, decoded.encoding, dialect, first_line, floats)
    return Table(member.path, header, numeric, blocks, decimal_comma)


def _header(
    name: str, rows: dict[int, list[str]], columns: list[list[str]], layout: Layout
) -> tuple[list[str], int]:
    """The columns' names, and the line on which the data starts. Titles lie above the names."""
    width = len(columns)
    used = 1 + max((n for n, cells in enumerate(columns) if any(cells)), default=0)
    numeric = [n for n, c in enumerate(columns) if mostly_numbers(c) and any(map(is_number, c))]

    def is_data(row: list[str]) -> bool:
        found = sum(is_number(row[n]) for n in numeric if n < len(row))
        return len(row) >= used and 2 * found > len(numeric) and not any(map(usual_role, row))

    first = next((number for number, row in rows.items() if is_data(row)), None)
    if first is None:
        raise UserError(f"{name} has no rows of numbers in lines 1 to {max(rows)}.")
    above = {n: row for n, row in rows.items() if n < first and len(row) >= used}
    named = {
        number: sum(not is_missing(cell) for cell in row) + sum(map(bool, map(usual_role, row)))
        for number, row in above.items()
        if 2 * sum(map(bool, row)) >= used
    }
    header = None
    if named:
        line = max(named, key=named.__getitem__)
        header, first = rows[line] + [""] * (width - len(rows[line])), line + 1
        below = [above[first][n] for n in numeric] if first in above else []
        first += not any(map(is_number, below)) and not all(map(is_missing, below))  # units
        if any(header[width:]):
            raise UserError(f"{name}, line {line}: it has {len(header)} names for {width} columns.")
    given = layout.columns or (None if header else layout.trained and layout.trained.columns)
    if given and not used <= len(given) <= width:
        raise UserError(f"{name} has {used} columns, and --columns names {len(given)}.")
    if not (names := [*given, *[""] * width] if given else header):
        raise UserError(
            f"{name} has no header of {used} names above line {first}. "
            "Name its columns, as in --columns subject,label,time,x,y,z."
        )
    return names[:width], first


def _blocks(
    member: Member, encoding: str, dialect: Dialect, line: int, floats: list[bool]
) -> Iterator[Block]:
    """The next blocks are parsed while the caller works on this one."""
    with ThreadPoolExecutor(THREADS) as threads:
        ahead: deque[Future[Block]] = deque()
        for content in _contents(member, encoding, line - 1):
            rows = Rows(member.path, content, line, dialect, len(floats))
            ahead.append(threads.submit(rows.block, floats))
            line += int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))
            if len(ahead) > THREADS:
                yield ahead.popleft().result()
        yield from (block.result() for block in ahead)


def _contents(member: Member, encoding: str, skipped: int) -> Iterator[bytes]:
    """Whole lines in UTF-8, after the first `skipped`."""
    with _opened(member) as file:
        stream: IO = file
        if encoding != "utf_8" or b"\n" not in file.read(HEAD_BYTES):
            stream = io.TextIOWrapper(file, encoding, errors="replace")
        file.seek(0)
        for _ in range(skipped):
            stream.readline()
        size = 0
        while content := stream.read(BLOCK_BYTES) + stream.readline(HEAD_BYTES):
            if (size := size + len(content)) > MAX_BYTES:
                raise too_large(member.path)
            yield content if stream is file else content.encode()


@contextmanager
def _opened(member: Member) -> Iterator[IO[bytes]]:
    unpack = _UNPACKERS.get(member.name.rpartition(".")[2], io.BufferedReader)
    try:
        with member.open() as packed, unpack(packed) as file:
            yield file
    except (*_DAMAGE, UnicodeError) as error:
        raise UserError(f"{member.path} is truncated or damaged: {error}.") from error
