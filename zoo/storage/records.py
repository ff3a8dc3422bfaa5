"""Run records: one JSON file for each finished job. docs/formats.md describes the fields."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..datasets.console import note
from ..datasets.dataset import Setting
from ..datasets.errors import UserError
from ..recipes import Recipe
from ..scoring import Scores, scores
from .files import frozen, reading, slug, write_atomically

FORMAT = 2
SUFFIX = ".run.json"
# What JSON may hold for a field of each plain type.
_PLAIN: dict[Any, Any] = {str: str, int: int, float: float | int, int | None: int | None}
_PLAIN[float | None] = float | int | None


@dataclass(frozen=True)
class Validation:
    """A point on a learning curve. `loss` is the mean training loss since the one before."""

    step: int
    loss: float
    weighted_f1: float


@dataclass(frozen=True, kw_only=True)
class Record:
    model: str
    width: float
    dtype: str
    architecture: str  # the network's fingerprint; empty for a reference row
    recipe: Recipe | None
    recipe_name: str
    seed: int
    threads: int
    setting: Setting
    options: dict[str, Any]  # keywords of `zoo.datasets.load`, but for where the data is
    fold: int
    split: str  # the fingerprint of its windows
    params: int
    flops: int | None
    validation_f1: float
    train_seconds: float
    history: list[Validation]
    confusions: dict[str, list[list[int]]]  # per test subject
    software: dict[str, str]
    definition: dict[str, Any] | None  # of a searched architecture
    latency_ms: float | None = None  # to classify a test window, in batches
    path: Path | None = field(default=None, compare=False)  # where it was read; not stored

    @cached_property
    def counts(self) -> NDArray:
        """The confusions, as (subjects, true class, predicted class)."""
        return np.array(list(self.confusions.values()), np.int64)

    @cached_property
    def confusion(self) -> NDArray:
        """Of all test subjects together."""
        return np.asarray(self.counts.sum(axis=0))

    @property
    def scores(self) -> Scores:
        return scores(self.confusion)

    @cached_property
    def model_file(self) -> Path | None:
        return path if self.path and (path := model_path(self.path)).exists() else None

    @property
    def architecture_file(self) -> Path | None:
        """Where a search left this network's JSON file."""
        if not (self.path and self.definition):
            return None
        return path if (path := self.path.with_name(f"{slug(self.model)}.json")).exists() else None


def model_path(record_path: Path) -> Path:
    return record_path.with_name(record_path.name.removesuffix(SUFFIX) + ".keras")


def write_record(path: Path, record: Record, model: bytes | None) -> None:
    """The model goes first, so that a record on disk always means a finished job."""
    if model:
        write_atomically(model_path(path), model)
    fields = {"format": FORMAT, **asdict(record)}
    del fields["path"]
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items())
    write_atomically(path, f"{{\n{lines}\n}}\n".encode())


def read_record(path: Path) -> Record:
    with reading(path, "record", FORMAT) as fields:
        return _parsed(fields, path)


def read_records(folder: Path) -> Iterator[Record]:
    """Every record below `folder`. One that cannot be read is named and passed over."""
    for path in sorted(folder.rglob(f"*{SUFFIX}"), key=str):
        try:
            yield read_record(path)
        except (UserError, OSError) as error:
            note(f"Left out: {error}")


def _parsed(fields: dict[str, Any], path: Path) -> Record:
    nested: dict[str, Any] = {
        "setting": Setting(**frozen(fields["setting"])),
        "recipe": fields["recipe"] and Recipe(**fields["recipe"]),
        "history": [Validation(**point) for point in fields["history"]],
    }
    if "options" not in fields:  # format 1 had only those that the setting holds
        setting = fields["setting"]
        names = ("protocol", "window", "step", *["folds"] * (setting["protocol"] == "subjects"))
        fields["options"] = {name: setting[name] for name in names}
    record = Record(**fields | nested, path=path)
    counts, classes = record.counts, len(record.setting.classes)
    if counts.shape[1:] != (classes, classes) or counts.min() < 0 or not counts.any():
        raise ValueError("its confusion matrices do not fit its classes")
    for name, kind in Record.__annotations__.items():
        if kind in _PLAIN and not isinstance(getattr(record, name), _PLAIN[kind]):
            raise TypeError(f"its {name} is {fields[name]!r}")
    return record
