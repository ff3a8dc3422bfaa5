"""Rows that are not networks. The floor under every table always answers the commonest class."""

from importlib import metadata
from pathlib import Path

import numpy as np

from ..datasets import Split, UserError
from ..models.blueprint import Blueprint, Costs
from ..models.registry import MAJORITY, REFERENCES, installed_references
from ..scoring import confusion_matrix, scores
from ..storage.records import Record
from .job import Design, Job, Outcome
from .runner import store, stored_record


def majority_job(split: Split, seed: int) -> Job:
    return Job(Design(MAJORITY), Blueprint("", Costs()), split, seed, recipe=None)


def answer_majority(split: Split) -> Outcome:
    answer = np.bincount(split.train.y).argmax()
    true = split.validation.y
    confusion = confusion_matrix(true, np.full(len(true), answer), len(split.setting.classes))
    return Outcome(np.full(len(split.test), answer), scores(confusion).weighted_f1, [], 0.0, None)


def majority_record(split: Split, seed: int, out: Path) -> Record:
    job = majority_job(split, seed)
    return stored_record(job, out) or store(job, answer_majority(split), out)


def reference_job(name: str, split: Split, seed: int) -> Job:
    """Another row that is no network. It is fitted again when its package changes."""
    if name not in installed_references():
        raise UserError(f"{name} needs {REFERENCES[name]}. Install keras-har-zoo's `{name}` extra.")
    package = REFERENCES[name]
    made_by = f"{package} {metadata.version(package)}"
    return Job(Design(name), Blueprint(made_by, Costs(flops=None)), split, seed, recipe=None)
