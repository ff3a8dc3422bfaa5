"""A parsed data set on disk: one mapped array of samples, and an index of its segments."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import UserError
from .recordings import Recording, segments

BLOCK_ROWS = 2**14


@dataclass(frozen=True)
class Samples:
    """(rows, channels) in a file. Processes that are handed this share one copy in memory."""

    path: Path
    channels: int

    def array(self) -> NDArray[np.float32]:
        return np.asarray(np.memmap(self.path, np.float32, "r")).reshape(-1, self.channels)


@dataclass(frozen=True)
class Corpus:
    version: str  # a fingerprint of the content, whatever it was packed in
    samples: Samples
    source_rows: NDArray  # in the files, in all
    labels: NDArray  # per row; the fields below are per segment
    lengths: NDArray
    recordings: NDArray
    subjects: NDArray
    interpolated: NDArray
    means: NDArray  # (segments, channels); NaN where a channel is absent
    variances: NDArray

    @classmethod
    def open(cls, folder: Path) -> "Corpus":
        with np.load(folder / "index.npz") as stored:
            index = dict(stored)
        return cls(folder.name, Samples(folder / "samples.f32", index["means"].shape[1]), **index)

    def pieces(self) -> Iterator[Recording]:
        """Each segment, as a recording."""
        samples, stops = self.samples.array(), np.cumsum(self.lengths)
        for name, subject, start, stop in zip(
            self.recordings.tolist(),
            self.subjects.tolist(),
            stops - self.lengths,
            stops,
            strict=True,
        ):
            yield Recording(name, subject, samples[start:stop], self.labels[start:stop])

    def moments(self, chosen: NDArray, spans: list[slice]) -> tuple[NDArray, NDArray]:
        """Each channel's mean and variance over the chosen segments and the rows of `spans`.

        A constant's variance is 1.
        """
        extra = [_moments(self.samples.array()[span]) for span in spans]
        means = np.vstack([self.means[chosen], *(mean for mean, _ in extra)])
        variances = np.vstack([self.variances[chosen], *(variance for _, variance in extra)])
        lengths = np.r_[self.lengths[chosen], [span.stop - span.start for span in spans]]
        weights = lengths[:, None] * ~np.isnan(means)
        means, variances = np.nan_to_num(means), np.nan_to_num(variances)
        weights = weights / np.maximum(weights.sum(axis=0), 1)
        mean = (weights * means).sum(axis=0)
        variance = (weights * (variances + (means - mean) ** 2)).sum(axis=0)
        return mean, np.where(variance > (np.finfo(np.float32).eps * mean) ** 2, variance, 1.0)


def write_corpus(recordings: Iterable[Recording], rate_hz: float | None, folder: Path) -> str:
    """Store recordings one at a time, and return the version, which must name the folder."""
    digest = hashlib.sha256()
    index: dict[str, Any] = defaultdict(list)
    labels, rows = [], 0
    with (folder / "samples.f32").open("wb") as file:
        for recording in recordings:
            rows += (
                len(recording.samples) if recording.source_rows is None else recording.source_rows
            )
            for segment in segments(recording, rate_hz):
                file.write(segment.samples.data)
                digest.update(
                    f"{recording.name}/{recording.subject}/{segment.samples.shape}".encode()
                )
                digest.update(segment.samples.data)
                digest.update(segment.labels.data)
                labels.append(segment.labels)
                mean, variance = _moments(segment.samples)
                for column, value in {
                    "lengths": len(segment.samples),
                    "recordings": recording.name,
                    "subjects": recording.subject,
                    "interpolated": segment.interpolated,
                    "means": mean,
                    "variances": variance,
                }.items():
                    index[column].append(value)
    if not labels:
        raise UserError("the source holds no recording that can be used.")
    whole = {"source_rows": np.array(rows), "labels": np.concatenate(labels)}
    np.savez(folder / "index.npz", allow_pickle=False, **whole, **index)
    return digest.hexdigest()[:12]


def _moments(samples: NDArray) -> tuple[NDArray, NDArray]:
    """Block by block, with einsum: NumPy sums slowly down a narrow array."""
    blocks = np.split(samples, range(BLOCK_ROWS, len(samples), BLOCK_ROWS))
    mean = sum(np.einsum("ij->j", block, dtype=float) for block in blocks) / len(samples)
    squares = sum(np.einsum("ij,ij->j", *[block - mean] * 2) for block in blocks)
    return np.asarray(mean), np.asarray(squares / len(samples))
