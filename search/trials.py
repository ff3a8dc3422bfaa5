"""A search's trainings, of which only a validation score is kept."""

from collections.abc import Callable

from ..jobs.chains import Chain, in_stretches
from ..jobs.job import Job
from ..jobs.runner import Failure, report_failures
from .journal import Journal


def trial(job: Job, journal: Journal, enter: Callable[[float | None, float], None]) -> Chain[None]:
    """`enter` puts the F1, or None after a failure, and the seconds in the journal."""
    out = journal.path.parent.parent
    done = yield from in_stretches("trial", job, out)
    if error := done.exception():
        report_failures([Failure.of(str(job.design), error)])
    enter(*((None, 0.0) if error else done.result()))
    journal.save()
    job.checkpoint_path(out).unlink(missing_ok=True)
