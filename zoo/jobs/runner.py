"""Running jobs: each one's record is written the moment that it finishes."""

import math
import tempfile
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path

from ..datasets.console import note, printable
from ..datasets.errors import UserError
from ..storage.files import NewerFormatError
from ..storage.records import Record, read_record, write_record
from ..units import duration
from .chains import Chain, in_stretches, run_chains
from .job import Job, Outcome
from .pool import Pool
from .progress import Display, Gauge, job_label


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
    jobs: list[Job], forecasts: list[float], pool: Pool, out: Path, deadline: float = math.inf
) -> tuple[list[Record], list[Failure]]:
    """Start the jobs in this order. One that fails does not stop the others.

    Those unfinished at `deadline`, on the monotonic clock, are given up.
    """
    records: list[Record] = []
    failures: list[Failure] = []
    gauges: dict[int, Gauge] = {}

    def chain(number: int, job: Job) -> Chain[None]:
        if pool.is_local:
            gauges[number] = Gauge(Path(scratch) / str(number))
        if job.recipe:
            done = yield from in_stretches("train", job, out, gauges.get(number))
        else:
            done = yield ("jobs.references.fit", job)
        gauges.pop(number, None)
        if error := done.exception():
            failures.append(Failure.of(job_label(job), error))
            display.finish(number, "failed", None)
            return
        records.append(record := store(job, done.result(), out))
        job.checkpoint_path(out).unlink(missing_ok=True)
        result = f"validation F1 {record.validation_f1:.3f} in {duration(record.train_seconds)}"
        display.finish(number, result, record.train_seconds)

    def tick() -> None:
        for number, gauge in gauges.items():
            if (share := gauge.read()) is not None:
                display.advance(number, share)
        display.refresh()

    with (
        tempfile.TemporaryDirectory(prefix="zoo-", ignore_cleanup_errors=True) as scratch,
        Display(jobs, forecasts, pool.count) as display,
    ):
        run_chains(starmap(chain, enumerate(jobs)), pool, lambda: deadline, tick)
    return records, failures
