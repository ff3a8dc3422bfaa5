"""A data set under one protocol, and its splits."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .catalog import Facts
from .corpus import Corpus
from .errors import UserError
from .protocols import Fold, Protocol
from .sensors import Sensors, sensors_of
from .windows import Index, Windows, cut, window_counts


@dataclass(frozen=True)
class Setting:
    """Everything about the data that scores must share to stand in one table."""

    dataset: str
    version: str
    protocol: str
    folds: int
    window: int
    step: int
    rate_hz: float | None
    channels: tuple[str, ...]
    classes: tuple[str, ...]
    caveats: tuple[str, ...]


@dataclass(frozen=True)
class Split:
    """One fold. `mean` and `variance` are per channel, from the training samples alone."""

    setting: Setting
    fold: int
    train: Windows
    validation: Windows
    test: Windows
    mean: NDArray
    variance: NDArray
    options: dict[str, Any]  # as in `Dataset`
    paths: dict[str, str]

    @property
    def parts(self) -> dict[str, Windows]:
        return {"train": self.train, "validation": self.validation, "test": self.test}

    @property
    def input_shape(self) -> tuple[int, int]:
        return self.setting.window, len(self.setting.channels)

    @property
    def sensors(self) -> Sensors:
        return sensors_of(self.setting.channels)

    @cached_property
    def fingerprint(self) -> str:
        """Names exactly these windows of exactly this data."""
        digest = hashlib.sha256(f"{self.setting.version}/{self.setting.window}".encode())
        for part in self.parts.values():
            digest.update(np.concatenate([[len(part)], part.starts, part.y]).astype("<i8").data)
        return digest.hexdigest()[:12]


@dataclass(frozen=True)
class Dataset:
    facts: Facts
    corpus: Corpus
    options: dict[str, Any]  # keywords of `load` that give this again
    paths: dict[str, str]  # and those that say where the data is, as far as it has a place

    @cached_property
    def setting(self) -> Setting:
        facts = self.facts
        caveats = (facts.caveat, self.options.get("caveat"), self._protocol.caveat)
        return Setting(
            dataset=facts.name,
            version=self.corpus.version,
            protocol=self.options["protocol"],
            folds=len(self._folds),
            window=self.options["window"],
            step=self.options["step"],
            rate_hz=facts.rate_hz,
            channels=facts.channels,
            classes=facts.classes,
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
        """Up to `count` folds of the first fold's training and validation data.

        They have no test windows, and are for choosing between models.
        """
        known = self._folds[0].train | self._folds[0].validation
        return [self._split(0, masks) for masks in self._protocol.inner(self._index, known, count)]

    def splits(self) -> list[Split]:
        """Every fold of the protocol."""
        return [self.split(fold) for fold in range(len(self._folds))]

    def describe(self) -> dict[str, Any]:
        """What was read, and the first fold."""
        parts = self.split().parts
        return {
            **vars(self.setting),
            "sensors": sensors_of(self.facts.channels),
            "credit": self.facts.credit,
            "subjects": np.unique(self.corpus.subjects).tolist(),
            "rows": int(self.corpus.lengths.sum()),
            "missing_recordings": self.facts.missing,
            "interpolated_values": int(self.corpus.interpolated.sum()),
            "absent_channels": int(np.isnan(self.corpus.means).sum()),
            "notes": [*self.facts.notes, *self._losses(sum(map(len, parts.values())))],
            "windows": {name: len(part) for name, part in parts.items()},
            "split_subjects": {
                name: np.unique(part.subjects).tolist() for name, part in parts.items()
            },
            "class_windows": {
                name: np.bincount(part.y, minlength=len(self.facts.classes)).tolist()
                for name, part in parts.items()
            },
        }

    def _losses(self, used: int) -> list[str]:
        lengths, index = self.corpus.lengths, self._index
        possible = window_counts(lengths, index.window, self.options["step"]).sum()
        counts = {
            "rows are left out, in stretches shorter than a window": lengths[
                lengths < index.window
            ].sum(),
            "windows are left out as unlabelled": possible - len(index.y),
            "windows are left out by the protocol": len(index.y) - used,
        }
        return [f"{count:,} {why}" for why, count in counts.items() if count]

    def _split(self, fold: int, masks: Fold) -> Split:
        index = self._index
        mean, variance = self.corpus.moments(*index.covered(masks.train))
        fill = mean.astype(np.float32) if np.isnan(self.corpus.means).any() else None
        train, validation, test = (
            Windows(
                self.corpus.samples,
                index.starts[m],
                index.window,
                index.y[m],
                index.subjects[m],
                fill,
            )
            for m in masks
        )
        return Split(
            self.setting, fold, train, validation, test, mean, variance, self.options, self.paths
        )

    @cached_property
    def _index(self) -> Index:
        window, longest = self.options["window"], self.corpus.lengths.max()
        if window > longest:
            raise UserError(
                f"--window is {window}, but the longest unbroken recording has {longest} samples."
            )
        by_last_sample = self.facts.label_by_last_sample
        index = cut(self.corpus, window, self.options["step"], by_last_sample=by_last_sample)
        if self.options.get("target") == "subject":
            people = np.searchsorted(np.unique(self.corpus.subjects), index.subjects)
            index = replace(index, y=people.astype(np.int32))
        if ((found := len(np.unique(index.y))) < 2 and len(self.facts.classes) < 2) or not found:
            raise UserError(
                f"{self.facts.name} has windows of {found} class{'es' * (not found)}, and two are "
                "needed. Check its labels."
            )
        return index

    @cached_property
    def _folds(self) -> list[Fold]:
        return self._protocol.divide(self._index, self.options.get("folds", 1))

    @property
    def _protocol(self) -> Protocol:
        return self.facts.protocols[self.options["protocol"]]
