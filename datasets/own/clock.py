"""From a time column to seconds, and from those to a sampling rate."""

import re
import warnings

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import UserError
from ..resampling import MAX_RATE
from .cells import MISSING, Block, Table, is_text, numbers
from .columns import words
from .layout import TIME_UNITS

# A step of more than this many periods is a gap, unless it is shorter than phones often stall.
GAP_PERIODS = 3.5
GAP_SECONDS = 0.25
# Day or month first changes no step within a day, so the first of these that reads all will do.
_DATE_SPELLINGS: list[dict] = [{"format": "ISO8601"}, {}, {"dayfirst": True}, {"format": "mixed"}]
_UNIT_WORDS = {
    "s": r"s|secs?|seconds?",
    "ms": r"ms|msecs?|millis(econds?)?",
    "us": r"[u\u03bc]s|usecs?|micros(econds?)?",
    "ns": r"ns|nsecs?|nanos(econds?)?",
}


def times(table: Table, block: Block, column: int) -> NDArray[np.float64]:
    """A column's numbers or, where it holds dates or times of day, their seconds."""
    if table.numeric[column]:
        return numbers(table, block, column)
    import pandas as pd

    cells = block.columns[column]
    if not (pa.types.is_timestamp(cells.type) or pa.types.is_duration(cells.type)):
        cells = pc.utf8_trim_whitespace(cells.cast(pa.string()))
        cells = pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array((*MISSING, "nat"))), None, cells)
    values = cells.to_pandas()
    if is_text(cells):
        values = values.str.replace(r"(:\d\d),(\d)", r"\1.\2", regex=True)
        if values.dropna().head(1).str.fullmatch(r"(\d+ days? )?\d+:\d\d[:.\d]*").all():
            short = values.str.count(":") == 1  # minutes and seconds
            values = pd.to_timedelta(values.mask(short, "0:" + values), errors="coerce")
        else:
            with warnings.catch_warnings(action="ignore"):
                for way in _DATE_SPELLINGS:
                    parsed = pd.to_datetime(values, utc=True, errors="coerce", **way)
                    if parsed.count() == values.count():
                        break
            values = parsed
        if (unread := values.isna().to_numpy() & np.asarray(cells.is_valid())).any():
            found = cells[row := int(unread.argmax())].as_py()[:40]
            raise block.fault(row, f"{found!r} in column {table.header[column]!r} is not a time")
    if values.dtype.kind == "M":
        values = values - pd.Timestamp("1970-01-01", tz=values.dt.tz and "UTC")
    return np.asarray(values.dt.total_seconds(), np.float64)


def named_unit(column: str) -> str | None:
    found = words(column).split()
    fits = (u for u, names in _UNIT_WORDS.items() if any(re.fullmatch(names, w) for w in found))
    return next(fits, None)


def unit_seconds(where: str, stamps: NDArray, step: float, rate: float | None) -> float:
    """The unit of a column of bare numbers whose rows are `step` apart.

    Units are a thousand apart, so just one makes the numbers a date since 2000 or, failing that,
    the rate above 1 Hz and up to 1 kHz.
    """
    middle = stamps[len(stamps) // 2]
    for unit in TIME_UNITS.values():
        if 9.4e8 < middle * unit < 4.1e9 and 0.5 <= 1 / (step * unit) <= MAX_RATE:
            return unit
    if step == 1:
        if rate:
            return 1 / rate
        raise UserError(f"{where} counts in ones, which gives no rate. Pass --rate or --time-unit.")
    return next((unit for unit in TIME_UNITS.values() if step * unit < 1), TIME_UNITS["ns"])


def in_order(where: str, stamps: NDArray) -> tuple[NDArray, slice]:
    """Stamps that mostly rise, and the slice that puts the rows in their order.

    Where a coarse clock gives several rows one stamp, they are spread over its tick.
    """
    steps = np.diff(stamps)
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    if not rises + falls:
        raise UserError(f"{where} never changes. Name another with --time-column, or remove it.")
    if min(rises, falls) > max(2, (rises + falls) / 5):
        raise UserError(
            f"{where} goes back and forth. Sort the rows, or if they mix devices, "
            "name the column that tells them apart with --recording-column."
        )
    order = slice(None, None, 1 if rises >= falls else -1)
    stamps = stamps[order]
    if rises + falls < 0.75 * len(steps):
        firsts = np.flatnonzero(np.diff(stamps, prepend=-np.inf))
        counts, ticks = np.diff(firsts, append=len(stamps)), np.diff(stamps[firsts], append=np.inf)
        tick = np.median(ticks[(ticks > 0) & (ticks < np.inf)])
        whole = (ticks > 0) & (ticks <= 1.5 * tick)
        usual = tick / np.maximum(np.median(counts), counts)
        # A recording starts and ends within a tick: its first rows are the last of theirs.
        opening = whole & ~np.roll(whole, 1)
        spacing = np.where(whole & ~opening, ticks / counts, usual)
        starts = stamps[firsts] + np.where(opening, tick - counts * usual, 0)
        within = np.arange(len(stamps)) - np.repeat(firsts, counts)
        stamps = np.repeat(starts, counts) + within * np.repeat(spacing, counts)
    return stamps, order


def period(stamps: NDArray) -> float:
    """The usual step from row to row, leaving out gaps and the odd lost sample."""
    steps = np.diff(stamps[:1_000_000])
    steps = steps[steps > 0] if (steps > 0).any() else np.array([np.ptp(stamps)])
    middle = np.median(steps)
    regular = np.abs(steps - middle) < 0.55 * middle
    ceiling = GAP_PERIODS * np.quantile(steps, 0.95, method="lower")
    return float(steps[regular if regular.mean() > 0.9 else steps <= ceiling].mean())


def gap(seconds_a_row: float) -> float:
    return max(GAP_PERIODS * seconds_a_row, GAP_SECONDS)


def round_rate(rate: float) -> float:
    """A whole number if the rate is within 0.5 % of one, else three digits."""
    return float(round(rate) if abs(round(rate) / rate - 1) < 0.005 else f"{rate:.3g}")
