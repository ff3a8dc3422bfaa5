"""Warm TensorFlow processes, each running one job at a time."""

import os
import platform
import queue
import re
import shutil
import sys
import warnings
from concurrent.futures import Future, ThreadPoolExecutor
from importlib.util import find_spec
from typing import Any, Self

import loky

from ..datasets.errors import UserError
from . import worker
from .machine import cores, free_memory
from .pool import Pool, WorkerDiedError

WORKER_BYTES = 1.5 * 2**30  # TensorFlow, and a small network
# TensorFlow leaks a little with each training. A worker that has grown by this much is replaced.
GROWTH_BYTES = 10**9
ATTEMPTS = 2
# A helper process frees the workers' semaphores after an abrupt end, and would warn of it.
QUIET_TRACKER = "ignore:resource_tracker"


def threads_per_job(jobs_in_plan: int) -> int:
    """Depends on the whole plan alone, never on the load or on what is left to run."""
    return max(1, cores() // max(1, jobs_in_plan))


def environment(threads: int, gpu: str | None) -> dict[str, str]:
    """What TensorFlow reads once, as it loads."""
    defaults = {"TF_CPP_MIN_LOG_LEVEL": "3", "TF_FORCE_GPU_ALLOW_GROWTH": "true"}
    if platform.machine().lower() in ("x86_64", "amd64"):
        defaults["TF_ENABLE_ONEDNN_OPTS"] = "1"  # TensorFlow leaves it off without AVX-512
    counts = (
        "TF_NUM_INTRAOP_THREADS",
        "TF_NUM_INTEROP_THREADS",
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
    )
    return {
        **{name: os.environ.get(name, value) for name, value in defaults.items()},
        **dict.fromkeys(counts, str(threads)),
        **({} if gpu is None else {"CUDA_VISIBLE_DEVICES": gpu}),
        "KERAS_BACKEND": "tensorflow",
        "LOKY_MAX_MEMORY_LEAK_SIZE": str(GROWTH_BYTES),
    }


def usable_gpus() -> list[str]:
    """The GPUs that TensorFlow can use, as `CUDA_VISIBLE_DEVICES` names them."""
    if not shutil.which("nvidia-smi"):
        return []
    with Workers([environment(1, None)]) as probe:
        count = probe.ask("training.tasks.gpu_count").result()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return (visible.split(",") if visible else [str(gpu) for gpu in range(count)])[:count]


def open_pool(jobs_in_plan: int, threads: int, limit: int | None, scheduler: str | None) -> Pool:
    """Workers on this computer, or those of a Dask scheduler."""
    if not scheduler:
        return Workers.for_plan(jobs_in_plan, threads, limit)
    if not find_spec("distributed"):
        raise UserError("--scheduler needs Dask. Install keras-har-zoo with its `cluster` extra.")
    from .cluster import Cluster

    return Cluster(scheduler, limit)


class Workers(Pool):
    """A process for each environment. One that dies costs only its own job."""

    def __init__(self, environments: list[dict[str, str]]) -> None:
        warnings.filterwarnings("ignore", "A worker", module="loky")
        if QUIET_TRACKER not in sys.warnoptions:
            sys.warnoptions.append(QUIET_TRACKER)
        self._environments = environments
        self._processes = [self._start(lane) for lane in range(self.count)]
        self._idle: queue.SimpleQueue[int] = queue.SimpleQueue()
        for lane in range(self.count):
            self._idle.put(lane)
        self._waiters = ThreadPoolExecutor(self.count)
        self._closed = False

    @classmethod
    def for_plan(cls, jobs_in_plan: int, threads: int, limit: int | None) -> Self:
        """One worker for each GPU, else as many as the cores and the memory allow, or `limit`."""
        gpus = usable_gpus()
        fit = min(cores() // threads, int(free_memory() // WORKER_BYTES))
        count = max(1, min(jobs_in_plan, limit or len(gpus) or fit))
        return cls(
            [
                environment(threads, gpus[lane % len(gpus)] if gpus else None)
                for lane in range(count)
            ]
        )

    @property
    def count(self) -> int:
        return len(self._environments)

    def ask(self, task: str, *args: Any) -> Future:
        return self._waiters.submit(self._run, task, args)

    def interrupt(self) -> None:
        for lane, process in enumerate(self._processes):
            self._processes[lane] = self._start(lane)
            process.shutdown(kill_workers=True)

    def close(self) -> None:
        self._closed = True
        self._waiters.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.shutdown(kill_workers=True)
        self._waiters.shutdown()

    def _start(self, lane: int) -> loky.ProcessPoolExecutor:
        return loky.ProcessPoolExecutor(
            max_workers=1,
            env=self._environments[lane],
            initializer=worker.start,
            initargs=(os.getpid(),),
        )

    def _run(self, task: str, args: tuple) -> Any:
        lane = self._idle.get()
        try:
            for _ in range(ATTEMPTS):
                process = self._processes[lane]
                try:
                    return process.submit(worker.call, task, *args).result()
                except (loky.BrokenProcessPool, MemoryError) as error:
                    cause = error
                if self._closed or process is not self._processes[lane]:
                    break
                self._processes[lane] = self._start(lane)
                process.shutdown(kill_workers=True)
        finally:
            self._idle.put(lane)
        ending = re.search(r"SIG[A-Z]+|EXIT\(\d+\)", str(cause))
        how = "ran out of memory" if isinstance(cause, MemoryError) else "crashed or was killed"
        raise WorkerDiedError(f"its worker {how} twice" + (f" ({ending[0]})" if ending else ""))
