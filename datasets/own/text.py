"""Delimited text: where its header is, and its rows in blocks that know their line numbers."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import IO, Any

import charset_normalizer
import pyarrow as pa
import pyarrow.csv

from ..archive import Member
from ..errors import UserError
from .cells import Block, Table, is_missing, is_number, mostly_numbers
from .columns import usual_role
from .layout import MAX_BYTES, Layout, too_large

HEAD_BYTES = 2**20
SAMPLE_LINES = 200
BLOCK_CHARACTERS = 2**22
SEPARATORS = ["\t", ";", "|", ",", " "]  # in order of preference, as commas may be decimal
_UNPACKERS: dict[str, Callable[..., Any]] = {"gz": gzip.open, "bz2": bz2.open, "xz": lzma.open}
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


@dataclass(frozen=True)
class Dialect:
    separator: str
    terminated: bool  # each line ends with a semicolon that separates nothing

    @classmethod
    def of(cls, lines: list[str]) -> "Dialect":
        """From lines of data. Raises `csv.Error` if they share no separator."""
        terminated = all(line.count(";") == 1 and line.rstrip().endswith(";") for line in lines)
        plain = (re.sub(r"\"[^\"]*\"|'", "q", line) for line in lines)
        sample = "\n".join(re.sub(" +", " ", line.strip(" ")) for line in plain)
        sniffer = csv.Sniffer()
        sniffer.preferred = SEPARATORS
        separator = sniffer.sniff(sample.replace(";", "") if terminated else sample, "\t;|, ")
        return cls(separator.delimiter, terminated)

    def tidied(self, text: str) -> str:
        if self.terminated:
            text = re.sub(r",?; *$", "", text, flags=re.MULTILINE)
        if self.separator == " ":
            text = re.sub(r"^ +| +$| +(?= )", "", text, flags=re.MULTILINE)
        return text

    def cells(self, line: str) -> list[str]:
        row = csv.reader([self.tidied(line)], delimiter=self.separator, skipinitialspace=True)
        return [cell.strip() for cell in next(row, [])]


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
    filled = ((number, line.rstrip("\n")) for number, line in numbered if not _is_blank(line))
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
    blocks = _blocks(member, decoded.encoding, dialect, first_line, width)
    return Table(member.path, header, numeric, blocks, decimal_comma=any(map(is_number, commas)))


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
    member: Member, encoding: str, dialect: Dialect, line: int, width: int
) -> Iterator[Block]:
    names = [str(column) for column in range(width)]
    options = (
        pyarrow.csv.ReadOptions(
            column_names=names, block_size=8 * BLOCK_CHARACTERS, use_threads=False
        ),
        pyarrow.csv.ParseOptions(delimiter=dialect.separator, invalid_row_handler=_skip_blank),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    with _opened(member) as file:
        stream = io.TextIOWrapper(file, encoding, errors="replace")
        for _ in range(line - 1):
            stream.readline()
        size = 0
        while text := stream.read(BLOCK_CHARACTERS) + stream.readline(HEAD_BYTES):
            if (size := size + len(text)) > MAX_BYTES:
                raise too_large(member.path)
            text = dialect.tidied(text)
            if (bad := max(text.find("\ufffd"), text.find("\0"))) >= 0:
                where = line + text.count("\n", 0, bad)
                raise UserError(f"{member.path}, line {where}: it is not text. Save it as UTF-8.")
            lines = text.count("\n")
            if not text.isspace():
                try:
                    table = pyarrow.csv.read_csv(pa.py_buffer(f"{text}\n".encode()), *options)
                except pa.ArrowInvalid as error:
                    raise _misshapen(member.path, text, line, dialect, width) from error
                # A stray quote would swallow the lines up to the next.
                if '"' in text and table.num_rows != len(_row_lines(text, line, dialect, width)):
                    raise _misshapen(member.path, text, line, dialect, width)
                place = partial(_place, member.path, text, line, dialect, width)
                yield Block([column.combine_chunks() for column in table.columns], place)
            line += lines


def _is_blank(line: str) -> bool:
    return not line.strip(' \t\n,;|"')


def _skip_blank(row: pyarrow.csv.InvalidRow) -> str:
    return "skip" if _is_blank(row.text) else "error"


def _row_lines(text: str, first: int, dialect: Dialect, width: int) -> list[int]:
    """The number of each line of a block that gives a row."""
    return [
        number
        for number, line in enumerate(text.split("\n"), first)
        if not _is_blank(line) or line.count(dialect.separator) == width - 1
    ]


def _place(name: str, text: str, first: int, dialect: Dialect, width: int, row: int) -> str:
    return f"{name}, line {_row_lines(text, first, dialect, width)[row]}"


def _misshapen(name: str, text: str, first: int, dialect: Dialect, width: int) -> UserError:
    for number, line in enumerate(text.split("\n"), first):
        if line.count('"') % 2:
            return UserError(f"{name}, line {number}: a quote is not closed.")
        found = re.sub(r'"[^"]*"', "", line).count(dialect.separator) + 1
        if found != width and not _is_blank(line):
            return UserError(f"{name}, line {number}: it has {found} values, not {width}.")
    return UserError(f"{name}, from line {first}: a quote stands inside a value.")


@contextmanager
def _opened(member: Member) -> Iterator[IO[bytes]]:
    unpack = _UNPACKERS.get(member.name.rpartition(".")[2], io.BufferedReader)
    try:
        with member.open() as packed, unpack(packed) as file:
            yield file
    except (*_DAMAGE, UnicodeError) as error:
        raise UserError(f"{member.path} is truncated or damaged: {error}.") from error
