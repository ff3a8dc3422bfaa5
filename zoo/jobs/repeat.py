"""Training a recorded job again, from its record alone."""

import os
from pathlib import Path
from typing import Any

from .. import datasets
from ..datasets.errors import UserError
from ..models.architecture import Architecture
from ..models.registry import MAJORITY, REFERENCES, Model, list_models, locate
from ..storage.records import Record, read_record
from .job import Design, Job
from .references import reference_job
from .workers import Workers


def rerun(
    path: str | os.PathLike[str],
    *,
    source: Any = None,
    model: str | None = None,
) -> Record:
    """Repeat the job of a run record, and return the new record without storing it.

    A record cannot choose code to import, so name your own `module:function` again as `model`.
    """
    record = read_record(Path(path))
    name = record.setting.dataset
    public = name in datasets.list_datasets()
    if source is None and not public:
        raise UserError(f"{path} was made from {name!r}. Pass that data as `source`.")
    place = {"dataset": name, "source": source} if public else {"dataset": source}
    split = datasets.load(**record.options | place).split(record.fold)
    if split.fingerprint != record.split:
        raise UserError(f"{path} was made from other data. Pass that data as `source`.")
    if record.model in (MAJORITY, *REFERENCES):
        job = reference_job(record.model, split, record.seed)
        with Workers.for_plan(1, 1, None) as workers:
            return job.record(workers.ask("jobs.references.fit", job).result())

    if record.definition:
        found: Model | str = Model(
            record.model, Architecture.from_fields(record.definition, Path(path))
        )
    elif model or record.model in list_models():
        found = locate(model or record.model)
    else:
        raise UserError(f"{record.model!r} is not registered. If you trust it, pass it as `model`.")
    design = Design(found, record.width, record.dtype)
    with Workers.for_plan(1, record.threads, None) as workers:
        blueprint = workers.ask("training.tasks.inspect", design, split).result()
        if blueprint.architecture != record.architecture:
            raise UserError(
                f"{record.model} has changed since {path} was made with {record.software}."
            )
        job = Job(
            design, blueprint, split, record.seed, record.recipe, record.recipe_name, record.threads
        )
        return job.record(workers.ask("training.tasks.train", job).result())
