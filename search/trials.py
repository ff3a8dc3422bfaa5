"""Running chains of trials side by side, where each result decides whether another follows."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait

from ..jobs.job import Job
from ..jobs.runner import POLL_SECONDS, Failure, report_failures
from ..jobs.workers import Workers

# Yields jobs, and is sent each one's validation F1 and seconds, or None if it failed.
Chain = Generator[Job, tuple[float, float] | None, None]


def run_chains(
    chains: Iterable[Chain],
    workers: Workers,
    save: Callable[[], None],
    deadline: Callable[[], float],
) -> bool:
    """Run the chains in order, saving after each trial. False if the deadline came first."""
    waiting = deque(chains)
    running: dict[Future, tuple[Chain, Job]] = {}

    def advance(chain: Chain, result: tuple[float, float] | None) -> None:
        try:
            job = chain.send(result)
        except StopIteration:
            return
        running[workers.ask("training.tasks.trial", job)] = chain, job

    while waiting or running:
        if time.monotonic() >= deadline():
            if wait(running, POLL_SECONDS).not_done:
                workers.interrupt()
            return False
        while waiting and len(running) < workers.count:
            advance(waiting.popleft(), None)
        for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
            chain, job = running.pop(future)
            if error := future.exception():
                report_failures([Failure.of(str(job.design), error)])
            advance(chain, None if error else future.result())
            save()
    return True
