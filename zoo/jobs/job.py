"""A job, what it is made from, and what comes of it."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import __version__
from ..datasets import Split
from ..models.architecture import Architecture
from ..models.blueprint import Blueprint
from ..models.registry import Model
from ..recipes import Recipe
from ..scoring import confusion_matrix
from ..storage import checkpoints
from ..storage.files import folder_of, slug
from ..storage.records import SUFFIX, Record, Validation

DTYPES = ("float32", "float64", "mixed_bfloat16", "mixed_float16")


@dataclass(frozen=True)
class Design:
    """Which network to build."""

    model: Model | str
    width: float = 1.0
    dtype: str = DTYPES[0]

    @property
    def name(self) -> str:
        return self.model if isinstance(self.model, str) else self.model.name

    @property
    def definition(self) -> dict[str, Any] | None:
        build = getattr(self.model, "build", None)
        return build.fields() if isinstance(build, Architecture) else None

    def __str__(self) -> str:
        return self.name if self.width == 1 else f"{self.name} x{self.width:g}"


@dataclass(frozen=True)
class Outcome:
    predictions: NDArray  # a class for each test window
    validation_f1: float
    history: list[Validation]
    seconds: float
    model: bytes | None
    params: int | None = None  # if only fitting tells
    latency_ms: float | None = None


@dataclass(frozen=True)
class Job:
    """One training. A reference row has no recipe."""

    design: Design
    blueprint: Blueprint
    split: Split
    seed: int
    recipe: Recipe | None
    recipe_name: str = ""
    threads: int = 1

    @property
    def steps(self) -> int:
        return self.recipe.steps(len(self.split.train)) if self.recipe else 0

    def record_path(self, out: Path) -> Path:
        """Named by all that decides the result, so a record found there can stand for this job."""
        design, split = self.design, self.split
        identity = [
            *(design.name, design.width, design.dtype, self.blueprint.architecture),
            *(asdict(split.setting), split.fold, split.fingerprint),
            *(self.recipe and asdict(self.recipe), self.seed),
        ]
        key = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:12]
        name = f"{slug(design.name)}-w{design.width:g}-f{split.fold}-s{self.seed}-{key}{SUFFIX}"
        return folder_of(split.setting.dataset, out) / name

    def checkpoint_path(self, out: Path) -> Path:
        """Another thread count would not go on to the same result, so it has its own file."""
        path = self.record_path(out)
        return path.with_name(path.name.replace(SUFFIX, f"-t{self.threads}{checkpoints.SUFFIX}"))

    def record(self, outcome: Outcome) -> Record:
        split, test = self.split, self.split.test
        classes = len(split.setting.classes)
        masks = {str(subject): test.subjects == subject for subject in np.unique(test.subjects)}
        return Record(
            model=self.design.name,
            width=self.design.width,
            dtype=self.design.dtype,
            architecture=self.blueprint.architecture,
            recipe=self.recipe,
            recipe_name=self.recipe_name,
            seed=self.seed,
            threads=self.threads,
            setting=split.setting,
            options=split.options,
            fold=split.fold,
            split=split.fingerprint,
            params=outcome.params or self.blueprint.costs.params,
            flops=self.blueprint.costs.flops,
            validation_f1=outcome.validation_f1,
            train_seconds=round(outcome.seconds, 2),
            history=outcome.history,
            confusions={
                subject: confusion_matrix(test.y[mask], outcome.predictions[mask], classes).tolist()
                for subject, mask in masks.items()
            },
            software=_software(),
            latency_ms=outcome.latency_ms,
            definition=self.design.definition,
        )


@cache
def _software() -> dict[str, str]:
    """Our own version comes from the code, as an editable install's metadata grows stale."""
    names = ("tensorflow", "keras", "numpy")
    others = {name: found.version for name in names for found in metadata.distributions(name=name)}
    return {"keras-har-zoo": __version__, **others}
