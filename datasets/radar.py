"""From an FMCW radar's raw samples to a time-Doppler map."""

from typing import IO

import numpy as np
from numpy.typing import NDArray

SECONDS = 5  # walks are recorded for longer, so a whole file's length would give its label away
TIME_BINS, DOPPLER_BINS = 144, 108
MAX_DOPPLER_HZ = 250  # 6.5 m/s at 5.8 GHz
DOPPLER_HZ = (np.arange(DOPPLER_BINS) + 0.5) * 2 * MAX_DOPPLER_HZ / DOPPLER_BINS - MAX_DOPPLER_HZ
RANGE_BINS = slice(5, 26)
CLUTTER_CUTOFF = 0.0075  # of the highest Doppler frequency that the chirps can hold
BETA, GAMMA = 40, 3
DECIBELS = 40


def read_chirps(file: IO[bytes]) -> tuple[NDArray, float]:
    """The first seconds as (chirps, samples), and the chirps a second."""
    _, milliseconds, samples, _ = (float(file.readline()) for _ in range(4))
    if not (0.1 <= milliseconds <= 2 and RANGE_BINS.stop <= samples <= 4096):
        raise ValueError(f"its header gives chirps of {milliseconds} ms and {samples} samples")
    rate, size = 1000 / milliseconds, int(samples)
    lines = (line.replace(b"i", b"j") for line in file)
    values = np.loadtxt(lines, np.complex64, max_rows=round(SECONDS * rate) * size, ndmin=1)
    if len(values) < TIME_BINS * size or not np.isfinite(values).all():
        raise ValueError(f"it has {np.isfinite(values).sum():,} samples")
    return values[: len(values) // size * size].reshape(-1, size), rate


def doppler_map(chirps: NDArray, rate: float) -> NDArray[np.float32]:
    """(time, Doppler), from 0 at 40 dB below the strongest echo to 1."""
    from scipy import fft, signal

    ranges = fft.fft(chirps, axis=1)[:, RANGE_BINS].T
    high_pass = signal.butter(4, CLUTTER_CUTOFF, "highpass", output="sos")
    moving = signal.sosfilt(high_pass, ranges - ranges.mean(axis=1, keepdims=True))
    spectra = fft.fft(moving.astype(np.complex64), fft.next_fast_len(round(len(chirps) + rate)))
    frequencies = fft.fftfreq(spectra.shape[1], 1 / rate)
    edges = np.arange(TIME_BINS) * len(chirps) // TIME_BINS
    columns = []
    for peak in DOPPLER_HZ:
        echoes = fft.ifft(spectra * _morse(frequencies / peak))[:, : len(chirps)]
        columns.append(np.add.reduceat(np.abs(echoes).sum(axis=0), edges))
    strength = np.stack(columns, axis=1) / np.diff(edges, append=len(chirps))[:, None] + 1e-20
    level = 20 * np.log10(strength / strength.max())
    return np.asarray(np.maximum(1 + level / DECIBELS, 0), np.float32)


def _morse(ratio: NDArray) -> NDArray:
    """The Morse wavelet's spectrum at these multiples of its peak frequency."""
    ratio = np.clip(ratio, 0, 3)
    return np.asarray(ratio**BETA * np.exp(BETA / GAMMA * (1 - ratio**GAMMA)), np.float32)
