"""Progress on standard error: live bars on a terminal, and a line now and then in a log."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn

from ..datasets.console import console, note, printable
from ..units import duration
from .job import Job
from .schedule import finish_time

LOG_SECONDS = 60
# Forecasts are corrected as if they had been right for this long, so one short job sways little.
PRIOR_SECONDS = 30.0


@dataclass(frozen=True)
class Gauge:
    """A job's share done, passed from its worker as the length of a file."""

    path: Path
    FULL = 10_000

    def __call__(self, share: float) -> None:
        with suppress(OSError), self.path.open("ab") as file:  # no reason to fail a job
            file.truncate(round(share * self.FULL))

    def read(self) -> float | None:
        """None until the job has taken a step."""
        return self.path.stat().st_size / self.FULL if self.path.exists() else None


def job_label(job: Job) -> str:
    fold = f" fold {job.split.fold}" if job.split.setting.folds > 1 else ""
    seed = f" seed {job.seed}" if job.seed else ""
    return printable(f"{job.design}{fold}{seed}")


class Display:
    """Follows jobs, given in starting order with their forecasts in seconds."""

    def __init__(self, jobs: list[Job], forecasts: list[float], workers: int) -> None:
        self._jobs, self._forecasts, self._workers = jobs, forecasts, workers
        self._shares = dict.fromkeys(range(len(jobs)), 0.0)  # of the unfinished jobs
        self._first_seen: dict[int, tuple[float, float]] = {}  # when, and at what share
        self._spent = self._foreseen = PRIOR_SECONDS  # seconds for the finished jobs
        self._logged = time.monotonic()
        columns = (
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
        )
        self._bars = Progress(
            *columns, console=console(), transient=True, disable=not console().is_terminal
        )
        self._total = self._bars.add_task("", total=sum(forecasts))
        self._tasks: dict[int, TaskID] = {}

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bars.disable:
            self._bars.stop()

    def advance(self, job: int, share: float) -> None:
        if job not in self._tasks:
            self._tasks[job] = self._bars.add_task(job_label(self._jobs[job]), total=1)
            self._first_seen[job] = time.monotonic(), share
        self._shares[job] = share
        self._bars.update(self._tasks[job], completed=share)

    def finish(self, job: int, result: str, seconds: float | None) -> None:
        del self._shares[job]
        if job in self._tasks:
            self._bars.remove_task(self._tasks.pop(job))
        if seconds:
            self._spent += seconds
            self._foreseen += self._forecasts[job]
        done = len(self._jobs) - len(self._shares)
        note(f"[{done}/{len(self._jobs)}] {job_label(self._jobs[job])}: {result}")

    def refresh(self) -> None:
        seconds = finish_time(map(self._seconds_left, self._shares), self._workers)
        left = f"about {duration(seconds)} left"
        undone = sum((1 - share) * self._forecasts[job] for job, share in self._shares.items())
        self._bars.update(self._total, description=left, completed=sum(self._forecasts) - undone)
        if self._bars.disable and time.monotonic() - self._logged > LOG_SECONDS:
            self._logged = time.monotonic()
            running = [
                f"{job_label(self._jobs[job])} {self._shares[job]:.0%}" for job in self._tasks
            ]
            note(", ".join([*running, left]))

    def _seconds_left(self, job: int) -> float:
        """From the job's own pace once that is known, else its forecast as corrected so far."""
        share = self._shares[job]
        since, first_share = self._first_seen.get(job, (0.0, share))
        if share - first_share > 0.02:
            return (1 - share) * (time.monotonic() - since) / (share - first_share)
        return (1 - share) * self._forecasts[job] * self._spent / self._foreseen
