"""The streams of one recording, cut at gaps and clock resets, and put on one grid of times."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import UserError
from ..resampling import grid_size, resample
from .clock import gap
from .streams import Stream

BLOCK_ROWS = 2**16  # resampled at a time, to keep memory flat
MARGIN_ROWS = 500


class Stretch(NamedTuple):
    """Rows at a steady rate, with the streams' channels side by side."""

    start: float
    samples: NDArray[np.float32]
    labels: NDArray


def stretches(streams: list[Stream], rate: float, counts: Counter[str]) -> Iterator[Stretch]:
    """Wherever all the streams have samples. `counts` tallies what had to be done."""
    clocks = [stream.seconds for stream in streams if stream.seconds is not None]
    eras = [_eras(stream, seconds) for stream, seconds in zip(streams, clocks, strict=True)]
    if len(set(map(len, eras))) > 1:
        raise UserError(
            f"the clocks of {' and '.join(stream.file for stream in streams)} reset at different "
            "points, so they cannot be aligned. Split them into recordings."
        )
    counts["cuts were made at clock resets"] += len(eras[0]) - 1
    width = sum(len(stream.channels) for stream in streams)
    teller = max(range(len(streams)), key=lambda n: streams[n].labels.max() >= 0)
    for era in zip(*eras, strict=True):
        rows = [_rising(seconds, span) for seconds, span in zip(clocks, era, strict=True)]
        times = [seconds[kept] for seconds, kept in zip(clocks, rows, strict=True)]
        counts["rows whose time repeats or steps back are left out"] += sum(
            span.stop - span.start - len(kept) for span, kept in zip(era, times, strict=True)
        )
        columns = [
            [values[kept] for values in stream.channels.values()]
            for stream, kept in zip(streams, rows, strict=True)
        ]
        labels = streams[teller].labels[rows[teller]]
        spans = _shared_spans(times, [gap(stream.period) for stream in streams])
        counts["cuts were made at gaps in time"] += max(0, len(spans) - 1)
        counts["recordings are left out, as their sensors share no time"] += not spans
        for start, stop, pieces in spans:
            if len(streams) == 1 and _is_steady(times[0][pieces[0]], rate):
                samples = np.stack([values[pieces[0]] for values in columns[0]], axis=1)
                yield Stretch(start, samples, labels[pieces[0]])
                continue
            samples = np.empty((grid_size(stop - start, rate, width), width), np.float32)
            picked = np.empty(len(samples), labels.dtype)
            for first in range(0, len(samples), BLOCK_ROWS):
                block = slice(first, min(first + BLOCK_ROWS, len(samples)))
                grid = start + np.arange(block.start, block.stop) / rate
                near = [_around(*stream, grid, rate) for stream in zip(times, pieces, strict=True)]
                signals = [
                    (t[n], v[n]) for t, c, n in zip(times, columns, near, strict=True) for v in c
                ]
                samples[block] = np.stack([resample(*signal, grid, rate) for signal in signals], 1)
                told = times[teller][near[teller]]
                nearest = np.interp(grid, told, np.arange(len(told))).round().astype(int)
                picked[block] = labels[near[teller]][nearest]
            counts[f"rows were resampled to {rate:g} Hz"] += len(samples)
            yield Stretch(start, samples, picked)


def _around(seconds: NDArray, piece: slice, grid: NDArray, rate: float) -> slice:
    """The rows of a piece that bear on the grid, with room for a filter to settle."""
    edges = (grid[0] - MARGIN_ROWS / rate, grid[-1] + MARGIN_ROWS / rate)
    first, last = np.searchsorted(seconds, edges).tolist()
    return slice(max(piece.start, first - 1), min(piece.stop, last + 1))


def _eras(stream: Stream, seconds: NDArray) -> list[slice]:
    """The rows between resets of the clock."""
    resets = np.flatnonzero(np.diff(seconds) < -gap(stream.period)) + 1
    edges = [0, *resets.tolist(), len(seconds)]
    return list(map(slice, edges, edges[1:]))


def _rising(seconds: NDArray, era: slice) -> slice | NDArray:
    """The rows that are later than all before them."""
    seconds = seconds[era]
    if (seconds[1:] > seconds[:-1]).all():
        return era
    later = seconds[1:] > np.maximum.accumulate(seconds)[:-1]
    return era.start + np.flatnonzero(np.r_[True, later])


def _shared_spans(
    times: list[NDArray], gaps: list[float]
) -> list[tuple[float, float, list[slice]]]:
    """Each span in which no stream has a gap, and each stream's rows around it."""
    edges = [
        np.r_[0, np.flatnonzero(np.diff(seconds) > limit) + 1, len(seconds)]
        for seconds, limit in zip(times, gaps, strict=True)
    ]
    firsts = [seconds[cuts[:-1]] for seconds, cuts in zip(times, edges, strict=True)]
    spans = []
    for start in np.unique(np.concatenate(firsts)).tolist():
        places = [np.searchsorted(begins, start, "right") - 1 for begins in firsts]
        if min(places) >= 0:
            pieces = [slice(cuts[n], cuts[n + 1]) for cuts, n in zip(edges, places, strict=True)]
            stop = min(seconds[p.stop - 1] for seconds, p in zip(times, pieces, strict=True))
            if stop > start:
                spans.append((start, stop, pieces))
    return spans


def _is_steady(seconds: NDArray, rate: float) -> bool:
    """Whether the rows lie on the grid already, but for rounding in their times."""
    rows = np.arange(0, len(seconds), len(seconds) // 100_000 + 1)
    return bool(np.abs((seconds[rows] - seconds[0]) * rate - rows).max() < 0.1)
