"""A whole search: explore, confirm the finalists, then train and test them like any baseline."""

import math
import os
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .. import datasets
from ..commands import announce
from ..datasets import Split
from ..datasets.console import note
from ..datasets.errors import UserError, require_positive, unknown
from ..datasets.options import items
from ..jobs.chains import run_chains
from ..jobs.job import Job
from ..jobs.plan import Plan, inspect_designs
from ..jobs.pool import Pool
from ..jobs.references import majority_record
from ..jobs.runner import Failure, run_jobs
from ..jobs.workers import open_pool
from ..models.architecture import MAX_NODES, SPACES
from ..recipes import COMMON, recipe_name
from ..reports.tables import Table, build_tables
from ..storage.files import write_atomically
from .convergence import convergence_plot
from .exploration import SEARCH_FOLDS, SEARCH_RECIPE, Exploration
from .finals import CONFIRMATION_FOLDS, Finals
from .journal import OBJECTIVES, Brief, Candidate, Journal, front
from .strategies import STRATEGIES

# The population and the generations of each paper: 200 evaluations, and 256.
SIZE, SWARM_SIZE = (20, 10), (16, 16)
MAX_POPULATION = 1000
FINALS_SHARE = 0.3  # of `minutes`, at most, unless a single final training needs more
SLACK_SECONDS = 12  # for restarting workers, drawing and leaving


@dataclass(frozen=True, kw_only=True)
class Search:
    """The options of `python -m zoo.search`; `data` holds the keywords of `zoo.datasets.load`."""

    data: dict[str, Any] = field(default_factory=dict)
    strategy: str = "nsga2"
    space: str = "compact"
    nodes: int | None = None
    objectives: str = "error,params"
    max_params: int | None = None
    max_flops: int | None = None
    population: int | None = None
    generations: int | None = None
    minutes: float | None = None
    seed: int = 0
    epochs: int | None = None
    jobs: int | None = None
    scheduler: str | None = None
    out: str | os.PathLike[str] = "runs"

    def run(self) -> tuple[list[Table], list[Failure]]:
        budget = 60 * self.minutes if self.minutes else math.inf
        end = time.monotonic() + budget
        objectives = self._checked_objectives()
        dataset = datasets.load(**self.data)
        if dataset.setting.folds > 1:
            raise UserError(
                "a search needs a protocol with one fold, or it would see test subjects.\n"
                "Search on one, then pass its architectures to zoo.compare."
            )
        split, out = dataset.split(), Path(self.out).expanduser()
        announce(dataset)
        floor = majority_record(split, 0, out)
        recipe, name = (
            COMMON.adjusted(epochs=self.epochs),
            recipe_name("common", epochs=self.epochs),
        )
        folds = dataset.inner_splits(SEARCH_FOLDS)

        with (
            Journal.open(self._brief(split, objectives), out, end) as journal,
            open_pool(journal.brief.population, 1, self.jobs, self.scheduler) as workers,
        ):
            finals = Finals(
                journal.brief,
                recipe,
                dataset.inner_splits(CONFIRMATION_FOLDS),
                search_steps=sum(journal.brief.recipe.steps(len(fold.train)) for fold in folds),
                final_steps=recipe.steps(len(split.train)),
                workers=workers.count,
            )

            def deadline() -> float:
                """When exploring must stop, to leave the finals their time."""
                if not self.minutes or not (finalists := finals.contenders(journal.candidates)):
                    return end
                wanted = min(finals.seconds(finalists)[-1], FINALS_SHARE * budget)
                return end - SLACK_SECONDS - max(wanted, finals.training_seconds(finalists[0]))

            generations = self.generations or (None if self.minutes else self._usual_size[1])
            candidates = Exploration(journal, folds, workers, deadline).run(generations)
            note(f"{len(candidates)} candidates are recorded in {journal.path}")
            if self.strategy == "hpso" and candidates:
                write_atomically(journal.path.with_suffix(".svg"), convergence_plot(journal))
            winners = _winners(candidates, finals, journal, workers, end - SLACK_SECONDS)
            for winner in winners:
                note(finals.describe(winner))
                _publish(winner, journal.path.parent)

            built, failures = inspect_designs([winner.design for winner in winners], split, workers)
            plan = Plan.of((Job(*pair, split, 0, recipe, name) for pair in built), workers, out)
            trained, failed = run_jobs(plan.jobs, plan.forecasts, workers, out, end - 2)
        if late := len(plan.jobs) - len(trained) - len(failed):
            failed.append(Failure(f"{late} of the finalists", "time ran out. Raise --minutes."))
        return build_tables([floor, *plan.recorded, *trained]), failures + failed

    @property
    def _usual_size(self) -> tuple[int, int]:
        return SWARM_SIZE if self.strategy == "hpso" else SIZE

    def _checked_objectives(self) -> tuple[str, ...]:
        """Checks every option, so that a mistake is answered before anything slow begins."""
        require_positive(MAX_NODES, nodes=self.nodes)
        require_positive(MAX_POPULATION, population=self.population)
        counts = ("max_params", "max_flops", "generations", "jobs")
        require_positive(**{name: getattr(self, name) for name in counts})
        names = set(items(self.objectives.lower()))
        for kind, name, valid in (
            ("strategy", self.strategy, tuple(STRATEGIES)),
            ("space", self.space, tuple(SPACES)),
            *(("objective", name, OBJECTIVES) for name in sorted(names)),
        ):
            if name not in valid:
                raise unknown(kind, name, valid)
        for mistake, message in (
            ("error" not in names, "--objectives must include error, as in error,params"),
            (self.minutes is not None and not self.minutes > 0, "--minutes must be above 0"),
            (self.nodes and not SPACES[self.space].nodes, "this space has no cell. Drop --nodes"),
            (not 0 <= self.seed < 2**31, f"--seed must be from 0 to {2**31 - 1}"),
        ):
            if mistake:
                raise UserError(f"{message}.")
        return tuple(name for name in OBJECTIVES if name in names)

    def _brief(self, split: Split, objectives: tuple[str, ...]) -> Brief:
        return Brief(
            setting=split.setting,
            strategy=self.strategy,
            space=self.space,
            nodes=self.nodes or SPACES[self.space].nodes,
            objectives=objectives,
            max_params=self.max_params,
            max_flops=self.max_flops,
            population=self.population or self._usual_size[0],
            seed=self.seed,
            recipe=SEARCH_RECIPE.adjusted(epochs=self.epochs),
        )


def _winners(
    candidates: list[Candidate], finals: Finals, journal: Journal, workers: Pool, end: float
) -> list[Candidate]:
    """Confirm as many finalists as time allows, and return their front."""
    finalists, objectives = finals.contenders(candidates), journal.brief.objectives
    if not finalists:
        raise UserError("no candidate finished training. Raise --minutes, or lower --epochs.")
    left = end - time.monotonic()
    finalists = finalists[: max(1, sum(seconds <= left for seconds in finals.seconds(finalists)))]
    if len(finalists) > 1:
        note(
            f"Confirming {len(finalists)} finalists on {len(finals.splits)} further subject folds."
        )
        trainings = [finals.training_seconds(candidate) for candidate in finalists]
        reserve = max(*trainings, sum(trainings) / workers.count)
        chains = (finals.confirm(candidate, journal) for candidate in finalists)
        run_chains(chains, workers, lambda: end - reserve)
    confirmed = [candidate for candidate in finalists if finals.is_confirmed(candidate)]
    return front(confirmed, objectives, confirmed=True) or finalists[:1]


def _publish(candidate: Candidate, folder: Path) -> None:
    """An architecture's JSON file, and a picture of its cell."""
    from .drawing import draw_cell

    architecture = candidate.architecture
    write_atomically(folder / f"{architecture.name}.json", architecture.text().encode())
    if architecture.cell:
        write_atomically(folder / f"{architecture.name}.svg", draw_cell(architecture))
