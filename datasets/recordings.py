"""Recordings as readers give them, and their repair into gapless segments."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

UNLABELLED = -1
# A step of more than this many sampling periods, or none, or one backwards, is a jump in time.
JUMP_PERIODS = 1.5


@dataclass(frozen=True)
class Recording:
    name: str
    subject: int | str
    samples: NDArray  # (rows, channels); NaN where a value is missing
    labels: NDArray  # a class for each row, or UNLABELLED
    seconds: NDArray | None = None  # each row's time, where the files have it
    start: float = 0.0  # the time of the first row, where they are evenly spaced
    source_rows: int | None = None  # that it was made from, if not just its own


@dataclass(frozen=True)
class Segment:
    """An unbroken stretch of a recording. NaN remains only in channels that have no value."""

    samples: NDArray[np.float32]
    labels: NDArray[np.int16]
    interpolated: int


def segments(recording: Recording, rate_hz: float | None) -> Iterator[Segment]:
    """Cut a recording at each jump in time, and interpolate the missing values of each piece."""
    cuts = []
    if rate_hz and recording.seconds is not None:
        periods = np.diff(recording.seconds) * rate_hz
        cuts = (np.flatnonzero(~((periods > 0) & (periods <= JUMP_PERIODS))) + 1).tolist()
    for start, stop in zip([0, *cuts], [*cuts, len(recording.samples)], strict=True):
        with np.errstate(over="ignore"):
            samples = np.ascontiguousarray(recording.samples[start:stop], np.float32)
        samples, interpolated = _interpolated(samples)
        yield Segment(samples, recording.labels[start:stop].astype(np.int16), interpolated)


def _interpolated(samples: NDArray[np.float32]) -> tuple[NDArray[np.float32], int]:
    """With gaps filled, holding the nearest value at either end, and how many there were."""
    if np.isfinite(samples).all():
        return samples, 0
    samples, missing, count = samples.copy(), ~np.isfinite(samples), 0
    for channel in np.flatnonzero(missing.any(axis=0)):
        gaps, known = np.flatnonzero(missing[:, channel]), np.flatnonzero(~missing[:, channel])
        if len(known):
            samples[gaps, channel] = np.interp(gaps, known, samples[known, channel])
            count += len(gaps)
        else:
            samples[:, channel] = np.nan
    return samples, count
