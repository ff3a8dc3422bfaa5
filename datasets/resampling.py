"""Signals at another rate."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .errors import UserError
from .recordings import Recording

MAX_RATE = 100_000
MAX_VALUES = 2**30
FILTER_ORDER = 8


def check_rate(rate: float | None) -> None:
    if rate is not None and not 1 / MAX_RATE <= rate <= MAX_RATE:
        raise UserError(f"--rate must be above 0 and at most {MAX_RATE:,} Hz, not {rate}.")


def grid_size(seconds: float, rate: float, channels: int) -> int:
    """The rows that span this long."""
    if seconds * rate * channels > MAX_VALUES:
        raise UserError(
            f"{seconds:,.0f} s at {rate:g} Hz is over the limit of {MAX_VALUES:,} values. "
            "Check --rate and --time-unit."
        )
    return int(seconds * rate + 1e-3) + 1


def resample(seconds: NDArray, values: NDArray, grid: NDArray, rate: float) -> NDArray:
    """One channel at the times `grid`. What a much lower rate cannot hold is filtered out first."""
    if not (known := np.isfinite(values)).all():
        if not known.any():
            return np.full(len(grid), np.nan)
        values = np.interp(seconds, seconds[known], values[known])
    ratio = (len(seconds) - 1) / (seconds[-1] - seconds[0]) / rate if len(seconds) > 1 else 1
    if ratio > 1.25:
        from scipy.signal import butter, sosfiltfilt

        even = np.linspace(seconds[0], seconds[-1], len(seconds))
        low_pass = butter(FILTER_ORDER, 0.9 / ratio, output="sos")
        padding = min(len(even) - 1, round(10 * ratio))
        seconds, values = even, np.interp(even, seconds, values)
        values = sosfiltfilt(low_pass, values, padlen=padding)
    return np.asarray(np.interp(grid, seconds, values))


def at_rate(recording: Recording, old: float, new: float) -> Recording:
    """An unbroken recording, at the rate `new`."""
    if new == old:
        return recording
    rows, channels = recording.samples.shape
    seconds = np.arange(rows) / old
    grid = np.arange(grid_size(seconds[-1], new, channels)) / new
    samples = np.stack([resample(seconds, values, grid, new) for values in recording.samples.T], 1)
    nearest = np.minimum(np.round(grid * old).astype(int), rows - 1)
    return replace(recording, samples=samples, labels=recording.labels[nearest])
