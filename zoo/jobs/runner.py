"""Running jobs: each one's record is written the moment that it finishes."""

import math
import tempfile
import time
from concurrent.futures import FIRST_COMPLETED, wait
from dataclasses import dataclass
from pathlib import Path

from ..datasets.console import note, printable
from ..datasets.errors import UserError
from ..reports.text import duration
from ..storage.files import NewerFormatError
from ..storage.records import Record, read_record, write_record
from .job import Job, Outcome
from .progress import Display, Gauge, job_label
from .workers import Workers

POLL_SECONDS = 0.5


@dataclass(frozen=True)
class Failure:
    name: str
    cause: str

    @classmethod
    def of(cls, name: str, error: BaseException) -> "Failure":
        lines = [line for line in str(error).splitlines() if line.strip()]
        return cls(name, printable(f"{type(error).__name__}: {' '.join(lines)[:400]}"))


def report_failures(failures: list[Failure]) -> None:
    for failure in failures:
        note(f"Failed: {failure.name}: {failure.cause}")


def stored_record(job: Job, out: Path) -> Record | None:
    """The job's record, if it has been run. A damaged one counts as not run."""
    path = job.record_path(out)
    try:
        return read_record(path) if path.exists() else None
    except NewerFormatError:
        raise
    except UserError as error:
        note(f"To be run again: {error}")
        return None


def store(job: Job, outcome: Outcome, out: Path) -> Record:
    path = job.record_path(out)
    write_record(path, job.record(outcome), outcome.model)
    return read_record(path)


def run_jobs(
    jobs: list[Job], forecasts: list[float], workers: Workers, out: Path, deadline: float = math.inf
) -> tuple[list[Record], list[Failure]]:
    """Start the jobs in this order. One that fails does not stop the others.

    Those unfinished at `deadline`, on the monotonic clock, are given up.
    """
    records, failures = [], []
    with (
        tempfile.TemporaryDirectory(prefix="zoo-", ignore_cleanup_errors=True) as scratch,
        Display(jobs, forecasts, workers.count) as display,
    ):
        gauges = [Gauge(Path(scratch) / str(number)) for number in range(len(jobs))]
        pending = {
            workers.ask("training.tasks.train", job, gauges[n]): n for n, job in enumerate(jobs)
        }
        while pending and time.monotonic() < deadline:
            for future in wait(pending, POLL_SECONDS, FIRST_COMPLETED).done:
                number = pending.pop(future)
                if error := future.exception():
                    failures.append(Failure.of(job_label(jobs[number]), error))
                    display.finish(number, "failed", None)
                    continue
                record = store(jobs[number], future.result(), out)
                records.append(record)
                result = (
                    f"validation F1 {record.validation_f1:.3f} in {duration(record.train_seconds)}"
                )
                display.finish(number, result, record.train_seconds)
            for future, number in pending.items():
                if future.running() and (share := gauges[number].read()) is not None:
                    display.advance(number, share)
            display.refresh()
    return records, failures
