"""Lines of delimited text as columns, or the line that is at fault."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.csv

from ..errors import UserError
from .cells import Block

SEPARATORS = ["\t", ";", "|", ",", " "]  # in order of preference, as commas may be decimal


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

    @property
    def is_untidy(self) -> bool:
        return self.terminated or self.separator == " "

    def tidied(self, text: str) -> str:
        if self.terminated:
            text = re.sub(r",?; *$", "", text, flags=re.MULTILINE)
        if self.separator == " ":
            text = re.sub(r"^ +| +$| +(?= )", "", text, flags=re.MULTILINE)
        return text

    def cells(self, line: str) -> list[str]:
        row = csv.reader([self.tidied(line)], delimiter=self.separator, skipinitialspace=True)
        return [cell.strip() for cell in next(row, [])]


@dataclass(frozen=True)
class Rows:
    """Some whole lines of a file."""

    name: str
    content: bytes
    first_line: int
    dialect: Dialect
    width: int

    def block(self, floats: list[bool]) -> Block:
        """Arrow reads the `floats` columns as numbers if it can. Else all cells come as text."""
        marks = (b"\0", "\ufffd".encode()[:1])
        if not (self.dialect.is_untidy or any(mark in self.content for mark in marks)):
            with suppress(pa.ArrowInvalid):
                block = self._parsed(self.content, floats)
                lines = (
                    self.content.count(b"\n") + (self.content[-1:] != b"\n")
                    if b'"' in self.content
                    else None
                )
                if lines in (None, len(block.columns[0])):
                    return block
        for number, line in self._lines():
            if "\ufffd" in line or "\0" in line:
                raise UserError(f"{self.name}, line {number}: it is not text. Save it as UTF-8.")
        try:
            block = self._parsed(f"{self._text()}\n".encode(), [False] * self.width)
        except pa.ArrowInvalid as error:
            raise self._misshapen() from error
        if len(block.columns[0]) != len(self._row_lines()):  # a stray quote swallowed lines
            raise self._misshapen()
        return block

    def _parsed(self, content: bytes, floats: list[bool]) -> Block:
        types = {
            str(n): pa.float64() if is_float else pa.string() for n, is_float in enumerate(floats)
        }
        table = pyarrow.csv.read_csv(
            pa.py_buffer(content),
            pyarrow.csv.ReadOptions(
                column_names=list(types), block_size=len(content) + 1, use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.dialect.separator,
                invalid_row_handler=None if any(floats) else _skip_blank,
            ),
            pyarrow.csv.ConvertOptions(column_types=types, null_values=[""]),
        )
        columns = [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
        return Block(columns, lambda row: f"{self.name}, line {self._row_lines()[row]}")

    def _text(self) -> str:
        text = io.TextIOWrapper(io.BytesIO(self.content), "utf-8-sig", errors="replace").read()
        return self.dialect.tidied(text)

    def _lines(self) -> Iterator[tuple[int, str]]:
        return enumerate(self._text().split("\n"), self.first_line)

    def _row_lines(self) -> list[int]:
        """The number of each line that gives a row."""
        return [
            number
            for number, line in self._lines()
            if not is_blank(line) or line.count(self.dialect.separator) == self.width - 1
        ]

    def _misshapen(self) -> UserError:
        for number, line in self._lines():
            if line.count('"') % 2:
                return UserError(f"{self.name}, line {number}: a quote is not closed.")
            found = re.sub(r'"[^"]*"', "", line).count(self.dialect.separator) + 1
            if found != self.width and not is_blank(line):
                return UserError(
                    f"{self.name}, line {number}: it has {found} values, not {self.width}."
                )
        return UserError(
            f"{self.name}, from line {self.first_line}: a quote stands inside a value."
        )


def is_blank(line: str) -> bool:
    return not line.strip(' \t\n,;|"')


def _skip_blank(row: pyarrow.csv.InvalidRow) -> str:
    return "skip" if is_blank(row.text) else "error"
