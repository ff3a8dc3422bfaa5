"""Jobs for the rows that are not networks."""

import time
from importlib import metadata
from pathlib import Path

from ..datasets import Split, UserError
from ..models.blueprint import Blueprint, Costs
from ..models.classic import FITTERS
from ..models.registry import MAJORITY, REFERENCES, installed_references
from ..scoring import f1_of
from ..storage.records import Record
from .job import Design, Job, Outcome
from .runner import store, stored_record


def reference_job(name: str, split: Split, seed: int) -> Job:
    """A row that comes from another package is fitted again when that package changes."""
    blueprint = Blueprint("", Costs())
    if package := REFERENCES.get(name):
        if name not in installed_references():
            raise UserError(f"{name} needs {package}. Install keras-har-zoo's `{name}` extra.")
        blueprint = Blueprint(f"{package} {metadata.version(package)}", Costs(flops=None))
    return Job(Design(name), blueprint, split, seed, recipe=None)


def fit(job: Job) -> Outcome:
    began, split = time.process_time(), job.split
    predict, size = FITTERS[job.design.name](split.train, job.seed)
    seconds = time.process_time() - began
    f1 = f1_of(split.validation.y, split.validation.apply(predict))
    return Outcome(split.test.apply(predict), f1, [], seconds, None, size)


def majority_record(split: Split, seed: int, out: Path) -> Record:
    """The floor under every table. It is so cheap that it needs no worker."""
    job = reference_job(MAJORITY, split, seed)
    return stored_record(job, out) or store(job, fit(job), out)
