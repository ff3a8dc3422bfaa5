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


@dataclass(frozen=True)
class Segment:
    """An unbroken stretch of a recording. NaN remains only in channels that have no value."""

    samples: NDArray[np.float32]
    labels: NDArray[np.int16]
    interpolated: int


def segments(recording: Recording, rate_hz: float) -> Iterator[Segment]:
    """Cut a recording at each jump in time, and interpolate the missing values of each piece."""
    cuts = []
    if recording.seconds is not None:
        periods = np.diff(recording.seconds) * rate_hz
        cuts = (np.flatnonzero(~((periods > 0) & (periods <= JUMP_PERIODS))) + 1).tolist()
    for start, stop in zip([0, *cuts], [*cuts, len(recording.samples)], strict=True):
        samples = np.array(recording.samples[start:stop], np.float32, order="C")
        interpolated = _interpolate(samples)
        yield Segment(samples, recording.labels[start:stop].astype(np.int16), interpolated)


def _interpolate(samples: NDArray[np.float32]) -> int:
    """Fill gaps in place, holding the nearest value at either end, and count them."""
    missing = ~np.isfinite(samples)
    if not missing.any():
        return 0
    count = 0
    for channel in np.flatnonzero(missing.any(axis=0)):
        gaps, known = np.flatnonzero(missing[:, channel]), np.flatnonzero(~missing[:, channel])
        if len(known):
            samples[gaps, channel] = np.interp(gaps, known, samples[known, channel])
            count += len(gaps)
        else:
            samples[:, channel] = np.nan
    return count
