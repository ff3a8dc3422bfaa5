"""`load`, and what it returns: a data set under one protocol, and its splits."""

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .cache import corpus_of
from .catalog import Spec, find
from .corpus import Corpus
from .errors import UserError, require_positive, unknown
from .protocols import Fold, inner_folds
from .windows import Index, Windows, cut


@dataclass(frozen=True)
class Setting:
    """Everything about the data that scores must share to stand in one table."""

    dataset: str
    version: str
    protocol: str
    folds: int
    window: int
    step: int
    rate_hz: float
    channels: tuple[str, ...]
    classes: tuple[str, ...]
    caveats: tuple[str, ...]


@dataclass(frozen=True)
class Split:
    """One fold. `mean` and `variance` are per channel, from the training recordings alone."""

    setting: Setting
    fold: int
    train: Windows
    validation: Windows
    test: Windows
    mean: NDArray
    variance: NDArray

    @property
    def parts(self) -> dict[str, Windows]:
        return {"train": self.train, "validation": self.validation, "test": self.test}

    @property
    def input_shape(self) -> tuple[int, int]:
        return self.setting.window, len(self.setting.channels)

    @cached_property
    def fingerprint(self) -> str:
        """Names exactly these windows of exactly this data."""
        digest = hashlib.sha256(f"{self.setting.version}/{self.setting.window}".encode())
        for part in self.parts.values():
            digest.update(np.concatenate([[len(part)], part.starts, part.y]).astype("<i8").data)
        return digest.hexdigest()[:12]


@dataclass(frozen=True)
class Dataset:
    spec: Spec
    corpus: Corpus
    protocol: str
    window: int
    step: int
    _folds_wanted: int

    @cached_property
    def setting(self) -> Setting:
        spec = self.spec
        caveats = (self._shortfall(), spec.protocols[self.protocol].caveat)
        return Setting(
            dataset=spec.name,
            version=self.corpus.version,
            protocol=self.protocol,
            folds=len(self._folds),
            window=self.window,
            step=self.step,
            rate_hz=spec.rate_hz,
            channels=spec.channels,
            classes=spec.classes,
            caveats=tuple(filter(None, caveats)),
        )

    def split(self, fold: int = 0) -> Split:
        """One fold of the protocol, counted from 0."""
        if not 0 <= fold < len(self._folds):
            raise UserError(f"there is no fold {fold}: they run from 0 to {len(self._folds) - 1}.")
        masks = self._folds[fold]
        for name, mask in masks._asdict().items():
            if not mask.any():
                raise UserError(f"the source has no {name} windows. Pass more of the data set.")
        return self._split(fold, masks)

    def inner_splits(self, count: int) -> list[Split]:
        """Up to `count` subject folds of the first fold's training and validation data.

        They have no test windows, and are for choosing between models.
        """
        return [self._split(0, masks) for masks in inner_folds(self._index, self._folds[0], count)]

    def splits(self) -> list[Split]:
        """Every fold of the protocol."""
        return [self.split(fold) for fold in range(len(self._folds))]

    def describe(self) -> dict[str, Any]:
        """What was read, and the first fold."""
        parts = self.split().parts
        return {
            **vars(self.setting),
            "credit": self.spec.credit,
            "subjects": np.unique(self.corpus.subjects).tolist(),
            "rows": int(self.corpus.lengths.sum()),
            "missing_recordings": self._missing(),
            "interpolated_values": int(self.corpus.interpolated.sum()),
            "absent_channels": int(np.isnan(self.corpus.means).sum()),
            "windows": {name: len(part) for name, part in parts.items()},
            "split_subjects": {
                name: np.unique(part.subjects).tolist() for name, part in parts.items()
            },
            "class_windows": {
                name: np.bincount(part.y, minlength=len(self.spec.classes)).tolist()
                for name, part in parts.items()
            },
        }

    def _split(self, fold: int, masks: Fold) -> Split:
        index = self._index
        mean, variance = self.corpus.moments(np.unique(index.segments[masks.train]))
        fill = mean.astype(np.float32) if np.isnan(self.corpus.means).any() else None
        train, validation, test = (
            Windows(
                self.corpus.samples,
                index.starts[m],
                self.window,
                index.y[m],
                index.subjects[m],
                fill,
            )
            for m in masks
        )
        return Split(self.setting, fold, train, validation, test, mean, variance)

    @cached_property
    def _index(self) -> Index:
        longest = self.corpus.lengths.max()
        if self.window > longest:
            raise UserError(
                f"--window is {self.window}, but the longest recording has {longest} samples."
            )
        return cut(
            self.corpus, self.window, self.step, by_last_sample=self.spec.label_by_last_sample
        )

    @cached_property
    def _folds(self) -> list[Fold]:
        return self.spec.protocols[self.protocol].divide(self._index, self._folds_wanted)

    def _missing(self) -> list[str]:
        present = set(self.corpus.recordings.tolist())
        return [name for name in self.spec.published_recordings if name not in present]

    def _shortfall(self) -> str | None:
        """How what was read differs from the publisher's counts."""
        rows, published = int(self.corpus.lengths.sum()), self.spec.published_rows
        recordings, missing = len(self.spec.published_recordings), len(self._missing())
        if missing:
            unit = "subjects" if self.spec.windowed else "recordings"
            return f"partial: {recordings - missing} of {recordings} {unit}"
        if rows != published:
            kind = "partial" if rows < published else "altered"
            return f"{kind}: {rows:,} rows where {published:,} are published"
        return None


def load(
    dataset: str,
    *,
    source: str | os.PathLike[str] | None = None,
    protocol: str | None = None,
    folds: int | None = None,
    window: int | None = None,
    step: int | None = None,
) -> Dataset:
    """Fetch and parse a data set, or find it in the cache. `window` and `step` count samples."""
    spec = find(dataset)
    protocol = protocol or spec.default_protocol
    if protocol not in spec.protocols:
        raise unknown(f"{spec.name} protocol", protocol, spec.protocols)
    rules = spec.protocols[protocol]
    require_positive(folds=folds, window=window, step=step)
    if folds and not rules.rotates:
        raise UserError(
            f"the protocol {protocol} fixes its folds. Use --folds with --protocol subjects."
        )
    usual_window, usual_step = rules.window or (spec.window, spec.step)
    window = window or usual_window
    step = step or (usual_step if window == usual_window else max(1, window // 2))
    if spec.windowed and (window, step) != (usual_window, usual_step):
        raise UserError(
            f"{spec.name} is published as windows of {spec.window}. Drop --window and --step."
        )
    return Dataset(spec, corpus_of(spec, source), protocol, window, step, folds or 1)
