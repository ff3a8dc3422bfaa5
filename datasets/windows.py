"""Windows as positions in the shared samples, so that overlap costs no memory."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from .corpus import Corpus, Samples
from .recordings import UNLABELLED

BATCH_VALUES = 2**17


@dataclass(frozen=True)
class Index:
    """Every labelled window of a corpus: its first row, class, segment, subject and recording."""

    starts: NDArray
    y: NDArray
    segments: NDArray
    subjects: NDArray
    recordings: NDArray
    window: int

    def covered(self, mask: NDArray) -> tuple[NDArray, list[slice]]:
        """The segments that have only these windows, and the rows of these windows in others."""
        shared = np.isin(self.segments, self.segments[~mask])
        starts = self.starts[mask & shared]
        runs = np.split(starts, np.flatnonzero(np.diff(starts) > self.window) + 1)
        spans = [slice(run[0], run[-1] + self.window) for run in runs if len(run)]
        return np.unique(self.segments[mask & ~shared]), spans


def window_counts(lengths: NDArray, window: int, step: int) -> NDArray:
    return np.asarray(np.maximum((lengths - window) // step + 1, 0))


def window_starts(lengths: NDArray, window: int, step: int) -> tuple[NDArray, NDArray]:
    """The first row and the segment of each window."""
    counts = window_counts(lengths, window, step)
    segments = np.repeat(np.arange(len(counts)), counts)
    place_in_segment = np.arange(counts.sum()) - (np.cumsum(counts) - counts)[segments]
    starts = (np.cumsum(lengths) - lengths)[segments] + step * place_in_segment
    return starts, segments


def cut(corpus: Corpus, window: int, step: int, *, by_last_sample: bool) -> Index:
    """Slide a window along each segment. Unlabelled windows are dropped."""
    starts, segments = window_starts(corpus.lengths, window, step)
    y = (
        corpus.labels[starts + window - 1]
        if by_last_sample
        else majority_labels(corpus.labels, starts, window)
    )
    kept = y != UNLABELLED
    segments = segments[kept]
    return Index(
        starts[kept],
        y[kept].astype(np.int32),
        segments,
        corpus.subjects[segments],
        corpus.recordings[segments],
        window,
    )


def majority_labels(labels: NDArray, starts: NDArray, window: int) -> NDArray:
    classes = np.unique(labels)
    rows = (np.flatnonzero(labels == label) for label in classes)
    votes = [
        np.searchsorted(found, starts + window) - np.searchsorted(found, starts) for found in rows
    ]
    return np.asarray(classes[np.argmax(votes, axis=0)])


@dataclass(frozen=True)
class Windows:
    """One part of a split: raw windows `x`, their classes `y`, and their `subjects`."""

    samples: Samples
    starts: NDArray
    length: int
    y: NDArray
    subjects: NDArray
    fill: NDArray | None  # the training means, if some recording lacks a whole channel

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def x(self) -> NDArray[np.float32]:
        """All windows as one (windows, time, channels) array. `take` reads just some."""
        return self.take(np.arange(len(self)))

    def take(self, indices: NDArray) -> NDArray[np.float32]:
        """The windows at `indices`, with shape (*indices.shape, time, channels)."""
        views = sliding_window_view(self.samples.array(), (self.length, self.samples.channels))
        x: NDArray[np.float32] = views[self.starts[indices], 0]
        if self.fill is not None:
            np.copyto(x, self.fill, where=np.isnan(x))
        return x

    def apply(self, function: Callable[[NDArray], NDArray]) -> NDArray:
        """The results for all windows, which are read a batch at a time."""
        size = max(1, BATCH_VALUES // (self.length * self.samples.channels))
        batches = np.split(np.arange(len(self)), range(size, len(self), size))
        return np.concatenate([function(self.take(batch)) for batch in batches])
