"""A comparison: every model at every width, on every fold, with every seed."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import datasets
from .commands import announce
from .datasets.cli import split_options
from .datasets.console import note
from .datasets.errors import UserError, require_positive, unknown
from .datasets.options import items
from .jobs.job import DTYPES, Design, Job
from .jobs.plan import Plan, inspect_designs
from .jobs.references import majority_record, reference_job
from .jobs.runner import Failure, report_failures, run_jobs
from .jobs.workers import open_pool, threads_per_job
from .models.blueprint import Blueprint
from .models.registry import (
    BASELINES,
    MAJORITY,
    REFERENCES,
    SEARCHED,
    installed_references,
    list_models,
    locate,
)
from .recipes import COMMON, QUICK_WIDTH, Recipe, recipe_name
from .reports.tables import Table, build_tables

if TYPE_CHECKING:
    import pandas as pd

RECIPES = ("common", "paper")
LONG_SECONDS = 600
MAX_WIDTH = 16
MAX_JOBS = 100_000


@dataclass(frozen=True)
class Result:
    plan: Plan
    tables: list[Table]  # none after a dry run
    failures: list[Failure]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The options of `python -m zoo.compare`; `data` holds the keywords of `zoo.datasets.load`."""

    data: dict[str, Any] = field(default_factory=dict)
    models: str | Iterable[str] | None = None
    width: str | float | Iterable[float] | None = None
    recipe: str = "common"
    epochs: int | None = None
    batch_size: int | None = None
    seeds: int = 1
    dtype: str = DTYPES[0]
    quick: bool = False
    dry_run: bool = False
    jobs: int | None = None
    scheduler: str | None = None
    out: str | os.PathLike[str] = "runs"

    def run(self) -> Result:
        names = self._names()
        designs = self._designs(names)
        dataset = datasets.load(**self.data)
        splits = dataset.splits()
        announce(dataset)
        out = Path(self.out).expanduser()
        references = [name for name in names if name in REFERENCES]
        count = (len(designs) + len(references)) * len(splits) * self.seeds
        if count > MAX_JOBS:
            raise UserError(
                f"that is {count:,} jobs, and the limit is {MAX_JOBS:,}. Ask for fewer seeds."
            )
        runs = [(split, seed) for split in splits for seed in range(self.seeds)]
        # These go first, so that an unusable folder shows before any training.
        records = (
            [] if self.dry_run else [majority_record(split, seed, out) for split, seed in runs]
        )

        jobs = [reference_job(name, split, seed) for name in references for split, seed in runs]
        threads = 1 if self.scheduler else threads_per_job(count)
        with open_pool(count, threads, self.jobs, self.scheduler) as workers:
            built, failures = inspect_designs(designs, splits[0], workers)
            jobs += [
                Job(design, blueprint, split, seed, *self._recipe(design, blueprint), threads)
                for design, blueprint in built
                for split, seed in runs
            ]
            plan = Plan.of(jobs, workers, out)
            hint = (
                " For a first look, add --quick."
                if plan.seconds > LONG_SECONDS and not self.quick
                else ""
            )
            note(plan.summary() + hint)
            if self.dry_run:
                return Result(plan, [], failures)
            trained, failed = run_jobs(plan.jobs, plan.forecasts, workers, out)
        return Result(plan, build_tables(records + plan.recorded + trained), failures + failed)

    def _names(self) -> list[str]:
        asked = (*BASELINES, *SEARCHED) if self.models is None else _listed(self.models, "models")
        everything = [*list_models(), *installed_references()] if "all" in asked else []
        return [name for name in dict.fromkeys([*asked, *everything]) if name != "all"]

    def _designs(self, names: list[str]) -> list[Design]:
        """Checks every option, so that a mistake is answered before anything slow begins."""
        require_positive(seeds=self.seeds, jobs=self.jobs)
        COMMON.adjusted(epochs=self.epochs, batch_size=self.batch_size)  # checks their limits
        if self.recipe not in RECIPES:
            raise unknown("recipe", self.recipe, RECIPES)
        if self.dtype not in DTYPES:
            raise unknown("dtype", self.dtype, DTYPES)
        models = [locate(name) for name in names if name not in (MAJORITY, *REFERENCES)]
        asked = None if self.width is None else list(map(_width, _listed(self.width, "width")))
        return [
            Design(model, width, self.dtype)
            for model in models
            # The searched networks are small as they are.
            for width in dict.fromkeys(
                asked or [QUICK_WIDTH if self.quick and model not in SEARCHED else 1.0]
            )
        ]

    def _recipe(self, design: Design, blueprint: Blueprint) -> tuple[Recipe, str]:
        """The recipe, and the name under which tables show it."""
        recipe = COMMON if self.recipe == "common" else blueprint.paper_recipe
        if recipe is None:
            raise UserError(
                f"{design.name} has no paper's recipe. Register one, or use --recipe common."
            )
        changes: dict[str, Any] = {
            "quick": self.quick,
            "epochs": self.epochs,
            "batch_size": self.batch_size,
        }
        return recipe.adjusted(**changes), recipe_name(self.recipe, **changes)


def run_comparison(dataset: Any, **options: Any) -> "pd.DataFrame":
    """Run a comparison, with the options of `python -m zoo.compare` as keywords.

    Returns a row for each model or, with `dry_run=True`, for each job that is still to run.
    `attrs["failures"]` maps each job that failed to its cause.
    """
    import pandas as pd

    comparison = Comparison(**split_options({"dataset": dataset, **options}))
    result = comparison.run()
    report_failures(result.failures)
    rows = [row.fields() for table in result.tables for row in table.rows]
    frame = pd.DataFrame(result.plan.rows() if comparison.dry_run else rows)
    frame.attrs["failures"] = {failure.name: failure.cause for failure in result.failures}
    return frame


def _listed(value: object, option: str) -> list[str]:
    if not (texts := list(filter(None, items(value)))):
        raise UserError(f"--{option} is empty. Give one or more, separated by commas.")
    return texts


def _width(text: str) -> float:
    try:
        width = float(text)
    except ValueError:
        width = math.nan
    if not 0 < width <= MAX_WIDTH:
        raise UserError(
            f"--width takes numbers above 0 and up to {MAX_WIDTH}, such as 1,0.25, not {text!r}."
        )
    return width
