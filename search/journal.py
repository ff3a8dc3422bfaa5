"""A search's record: every candidate and its scores. A search resumes from this alone."""

import hashlib
import json
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import compress
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from ..datasets.console import note
from ..datasets.dataset import Setting
from ..datasets.errors import UserError
from ..jobs.job import Design
from ..models.architecture import Architecture
from ..models.blueprint import Blueprint, Costs
from ..models.registry import Model
from ..recipes import Recipe
from ..storage.files import folder_of, frozen, reading, write_atomically
from .pareto import undominated
from .strategies import Genome

FORMAT = 1
SUFFIX = ".search.json"
OBJECTIVES = ("error", "params", "flops", "mac", "ram")


@dataclass(frozen=True, kw_only=True)
class Brief:
    """All that decides the sequence of candidates. How long to go on is not part of it."""

    setting: Setting
    strategy: str
    space: str
    nodes: int
    objectives: tuple[str, ...]
    max_params: int | None
    max_flops: int | None
    population: int
    seed: int
    recipe: Recipe

    def path(self, out: Path) -> Path:
        key = hashlib.sha256(json.dumps(asdict(self)).encode()).hexdigest()[:12]
        return (
            folder_of(self.setting.dataset, out)
            / f"{self.strategy}-{self.space}-s{self.seed}-{key}{SUFFIX}"
        )


@dataclass(kw_only=True)
class Candidate:
    generation: int
    genome: Genome
    architecture: Architecture
    fingerprint: str
    costs: Costs
    scores: list[float] = field(default_factory=list)  # weighted F1 on each search fold so far
    seconds: float = 0.0  # of training, over those folds
    status: str = "waiting"  # then "complete", "stopped" as hopeless, or "failed"
    f1: float = 0.0  # the mean of all folds; an estimate of it if stopped early
    confirmations: list[float] = field(default_factory=list)  # a finalist's F1 on further folds

    @property
    def design(self) -> Design:
        return Design(Model(self.architecture.name, self.architecture))

    @property
    def blueprint(self) -> Blueprint:
        return Blueprint(self.fingerprint, self.costs)

    def add_score(self, f1: float | None, seconds: float) -> None:
        if f1 is None:
            self.status = "failed"
        else:
            self.scores.append(f1)
            self.seconds += seconds

    def add_confirmation(self, f1: float | None, _: float) -> None:
        self.confirmations.append(f1 or 0.0)

    def point(self, objectives: tuple[str, ...], *, confirmed: bool = False) -> list[float]:
        """Costs count by their logarithm, so that small networks are spread as well as large."""
        if self.status == "failed":
            return [1.0 if name == "error" else 99.0 for name in objectives]
        error = 1 - (fmean(self.confirmations) if confirmed else self.f1)
        return [
            error if name == "error" else math.log10(getattr(self.costs, name))
            for name in objectives
        ]


def front(
    candidates: list[Candidate], objectives: tuple[str, ...], *, confirmed: bool = False
) -> list[Candidate]:
    """The complete candidates that no other dominates, smallest first."""
    complete = sorted(
        (c for c in candidates if c.status == "complete"), key=lambda c: c.costs.params
    )
    points = [candidate.point(objectives, confirmed=confirmed) for candidate in complete]
    return list(compress(complete, undominated(np.reshape(points, (-1, len(objectives))))))


@dataclass
class Journal:
    path: Path
    brief: Brief
    candidates: list[Candidate] = field(default_factory=list)  # whole generations, in order

    @classmethod
    @contextmanager
    def open(cls, brief: Brief, out: Path, deadline: float) -> Iterator["Journal"]:
        """For this command alone, which waits until `deadline` for any other that has it."""
        path = brief.path(out)
        lock = FileLock(path.with_name(f".{path.name}.lock"))
        try:
            try:
                lock.acquire(blocking=False)
            except Timeout:
                note(f"Waiting for another command, which is running the search in {path}.")
                lock.acquire(cancel_check=lambda: time.monotonic() > deadline, poll_interval=0.5)
        except Timeout as error:
            raise UserError("time ran out while waiting. Use another --seed or --out.") from error
        try:
            yield cls.read(path) if path.exists() else cls(path, brief)
        finally:
            lock.release()

    @classmethod
    def read(cls, path: Path) -> "Journal":
        with reading(path, "search record", FORMAT) as stored:
            brief = frozen(stored["brief"])
            brief |= {
                "setting": Setting(**frozen(brief["setting"])),
                "recipe": Recipe(**brief["recipe"]),
            }
            return cls(
                path, Brief(**brief), [_candidate(fields, path) for fields in stored["candidates"]]
            )

    def save(self) -> None:
        lines = ",\n".join(
            json.dumps(vars(c) | {"architecture": c.architecture.fields(), "costs": vars(c.costs)})
            for c in self.candidates
        )
        head = (
            f'{{"format": {FORMAT},\n"brief": {json.dumps(asdict(self.brief))},\n"candidates": [\n'
        )
        write_atomically(self.path, f"{head}{lines}\n]}}\n".encode())

    def generation(self, number: int) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.generation == number]


def _candidate(fields: dict[str, Any], path: Path) -> Candidate:
    nested: dict[str, Any] = {
        "genome": tuple(fields["genome"]),
        "architecture": Architecture.from_fields(fields["architecture"], path),
        "costs": Costs(**frozen(fields["costs"])),
    }
    return Candidate(**fields | nested)
