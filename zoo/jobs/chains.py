"""Running chains of tasks side by side, where each result decides what follows."""

import math
import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from typing import Any, TypeVar

from ..datasets.errors import UserError
from ..storage.checkpoints import Checkpoint
from .job import Job
from .pool import Pool

POLL_SECONDS = 0.5
CHECKPOINT_SECONDS = 120

T = TypeVar("T")
# Yields the arguments of `Pool.ask`, and is sent the finished future.
Chain = Generator[tuple[Any, ...], Future, T]


def run_chains(
    chains: Iterable[Chain[None]],
    pool: Pool,
    deadline: Callable[[], float] = lambda: math.inf,
    tick: Callable[[], None] = lambda: None,
) -> bool:
    """Start the chains in order. False if the deadline, on the monotonic clock, came first."""
    waiting = deque(chains)
    running: dict[Future, Chain[None]] = {}

    def advance(chain: Chain[None], done: Future | None) -> None:
        if call := next(chain, None) if done is None else _sent(chain, done):
            running[pool.ask(*call)] = chain

    while waiting or running:
        if time.monotonic() >= deadline():
            if wait(running, POLL_SECONDS).not_done:
                pool.interrupt()
            return False
        while waiting and len(running) < pool.count:
            advance(waiting.popleft(), None)
        for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
            if isinstance(error := future.exception(), ConnectionAbortedError):
                raise error  # the cluster is gone, which is no fault of the task
            advance(running.pop(future), future)
        tick()
    return True


def in_stretches(task: str, job: Job, out: Path, *args: Any) -> Chain[Future]:
    """A training, from its last checkpoint if it has one. Returns its last future.

    The caller deletes the checkpoint, once it has stored the result.
    """
    path = job.checkpoint_path(out)
    state = Checkpoint.read(path)
    while True:
        done = yield (f"training.tasks.{task}", job, state, _checkpoint_seconds(), *args)
        if done.exception() or not isinstance(state := done.result(), Checkpoint):
            return done
        state.write(path)


def _sent(chain: Chain[None], done: Future) -> tuple[Any, ...] | None:
    try:
        return chain.send(done)
    except StopIteration:
        return None


def _checkpoint_seconds() -> float:
    try:
        return float(os.environ.get("ZOO_CHECKPOINT_SECONDS") or CHECKPOINT_SECONDS)
    except ValueError as error:
        raise UserError("ZOO_CHECKPOINT_SECONDS must be a number.") from error
