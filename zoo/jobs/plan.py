"""From designs to jobs: which are already recorded, which are to run, and how long that takes."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tabulate import tabulate

from ..datasets import Split
from ..datasets.console import note
from ..datasets.errors import UserError
from ..models.blueprint import Blueprint
from ..storage.records import Record
from ..units import duration, magnitude
from .job import Design, Job
from .pool import Pool
from .progress import job_label
from .runner import Failure, stored_record
from .schedule import estimate_seconds, finish_time, start_order


def inspect_designs(
    designs: list[Design], split: Split, workers: Pool
) -> tuple[list[tuple[Design, Blueprint]], list[Failure]]:
    """Build each design once. A user's mistake stops the command; a broken builder only fails."""
    futures = [workers.ask("training.tasks.inspect", design, split) for design in designs]
    built, failures = [], []
    for design, future in zip(designs, futures, strict=True):
        if isinstance(error := future.exception(), UserError | ConnectionAbortedError):
            raise error
        if error:
            failures.append(Failure.of(str(design), error))
            continue
        blueprint = future.result()
        built.append((design, blueprint))
        if uncosted := blueprint.costs.uncosted:
            note(f"{design} has no FLOP count, as there is no formula for {', '.join(uncosted)}.")
    return built, failures


@dataclass(frozen=True)
class Plan:
    recorded: list[Record]
    jobs: list[Job]  # in starting order
    forecasts: list[float]  # seconds for each
    workers: int

    @classmethod
    def of(cls, jobs: Iterable[Job], workers: Pool, out: Path) -> "Plan":
        stored = [(job, stored_record(job, out)) for job in jobs]
        missing = [job for job, record in stored if record is None]
        rate = workers.ask("training.tasks.matmul_rate").result() if missing else 0
        seconds = [estimate_seconds(job, rate) for job in missing]
        order = start_order(seconds, workers.count)
        recorded = [record for _, record in stored if record]
        return cls(
            recorded, [missing[n] for n in order], [seconds[n] for n in order], workers.count
        )

    @property
    def seconds(self) -> float:
        return finish_time(self.forecasts, self.workers)

    def summary(self) -> str:
        recorded = f"{len(self.recorded)} already recorded"
        if not self.jobs:
            return f"Nothing to train: {recorded}."
        count = f"{len(self.jobs)} to train" + (f", {recorded}" if self.recorded else "")
        at_once = min(self.workers, len(self.jobs))
        return f"{count}: about {duration(self.seconds)}, {at_once} at a time."

    def rows(self) -> list[dict[str, object]]:
        """The jobs to run, cheapest first."""
        return [
            {
                "dataset": job.split.setting.dataset,
                "model": job.design.name,
                "width": job.design.width,
                "fold": job.split.fold,
                "seed": job.seed,
                "params": job.blueprint.costs.params,
                "flops": job.blueprint.costs.flops,
                "steps": job.steps,
                "estimated_seconds": round(seconds),
            }
            for job, seconds in self._cheapest_first()
        ]

    def table(self) -> str:
        cells = [
            (
                job_label(job),
                f"{job.blueprint.costs.params:,}",
                magnitude(job.blueprint.costs.flops),
                f"{job.steps:,}",
                duration(seconds),
            )
            for job, seconds in self._cheapest_first()
        ]
        headers = ("job", "params", "FLOPs", "steps", "time")
        return (
            tabulate(cells, headers, disable_numparse=True, colalign=("left", *["right"] * 4))
            if cells
            else ""
        )

    def _cheapest_first(self) -> list[tuple[Job, float]]:
        return sorted(zip(self.jobs, self.forecasts, strict=True), key=lambda pair: pair[1])
