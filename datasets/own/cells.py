"""A table in blocks of Arrow columns, and their cells as numbers."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import UserError

MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none", "?", "-")


@dataclass(frozen=True)
class Block:
    columns: list[pa.Array]
    place: Callable[[int], str]  # of a row, for messages: the file and its line

    def fault(self, row: int, cause: str) -> UserError:
        return UserError(f"{self.place(row)}: {cause}.")


@dataclass(frozen=True)
class Table:
    name: str
    header: list[str]
    numeric: list[bool]  # whether each column holds mostly numbers
    blocks: Iterator[Block]
    decimal_comma: bool = False


def is_text(cells: pa.Array) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def is_number(cell: str) -> bool:
    try:
        float(cell.replace(",", "."))
    except ValueError:
        return False
    return not is_missing(cell)


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def mostly_numbers(cells: list[str]) -> bool:
    with suppress(ValueError):  # the usual case, which counts in a folder of many small files
        sum(map(float, cells))
        return True
    present = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_number, present)) >= len(present)


def numbers(table: Table, block: Block, column: int) -> NDArray[np.float64]:
    """A column's values, with NaN where one is missing."""
    cells = typed = block.columns[column]
    if cells.type == pa.float64() and not cells.null_count:
        return np.asarray(np.from_dlpack(cells))  # `to_numpy` would import pandas
    if is_text(cells) and table.decimal_comma:
        grouped = pc.match_substring_regex(cells, r"^\s*-?[1-9]\d{0,2}(\.\d{3})+\s*$")
        if (row := pc.index(grouped, True).as_py()) >= 0:
            cause = "could be a fraction or thousands, among decimal commas. Write all alike"
            raise block.fault(row, f"{cells[row].as_py()!r} {cause}")
        cells = pc.replace_substring(cells, ",", ".")
    # A cast is slow to fail, so a few cells go first.
    if not (_casts(cells[:: len(cells) // 100 + 1]) and (values := _cast(cells)) is not None):
        cells = pc.replace_substring(
            pc.utf8_trim_whitespace(cells.cast(pa.string())), "\u2212", "-"
        )
        missing = pc.is_in(pc.utf8_lower(cells), pa.array(MISSING))
        cells = pc.if_else(missing, None, cells)
        if (values := _cast(cells)) is None:
            row = _first_fault(cells)
            found = str(typed[row].as_py())[:40]
            raise block.fault(row, f"{found!r} in column {table.header[column]!r} is not a number")
    return values


def _cast(cells: pa.Array) -> NDArray[np.float64] | None:
    try:
        return np.asarray(cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid:
        return None


def _casts(cells: pa.Array) -> bool:
    return _cast(cells) is not None


def _first_fault(cells: pa.Array) -> int:
    good, bad = 0, len(cells)
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if _casts(cells[good:middle]) else (good, middle)
    return good
