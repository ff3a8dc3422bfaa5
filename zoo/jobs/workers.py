"""Warm TensorFlow processes, each running one job at a time."""

import os
import platform
import queue
import shutil
import warnings
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, Self

import loky
import psutil

from . import worker

WORKER_BYTES = 1.5 * 2**30  # TensorFlow, and a small network
# TensorFlow leaks a little with each training. A worker that has grown by this much is replaced.
GROWTH_BYTES = 10**9


class WorkerDiedError(RuntimeError):
    """A worker's process ended in the middle of a job."""


def threads_per_job(jobs_in_plan: int) -> int:
    """Depends on the whole plan alone, never on the load or on what is left to run."""
    return max(1, int(loky.cpu_count()) // max(1, jobs_in_plan))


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


class Workers(Executor):
    """An executor with a process for each environment. One that dies costs only its own job."""

    def __init__(self, environments: list[dict[str, str]]) -> None:
        warnings.filterwarnings("ignore", "A worker", module="loky")
        self.count = len(environments)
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
        fit = min(
            loky.cpu_count() // threads, int(psutil.virtual_memory().available // WORKER_BYTES)
        )
        count = max(1, min(jobs_in_plan, limit or len(gpus) or fit))
        return cls(
            [
                environment(threads, gpus[lane % len(gpus)] if gpus else None)
                for lane in range(count)
            ]
        )

    def submit(self, fn: Callable, /, *args: Any, **kwargs: Any) -> Future:
        return self._waiters.submit(self._run, fn, args, kwargs)

    def ask(self, task: str, *args: Any) -> Future:
        """Run a function of the zoo, named so that the caller need not import TensorFlow."""
        return self.submit(worker.call, task, *args)

    def interrupt(self) -> None:
        """End the running jobs, whose futures then raise, and stay open for new ones."""
        for lane, process in enumerate(self._processes):
            self._processes[lane] = self._start(lane)
            process.shutdown(kill_workers=True)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Stop at once. Workers write nothing that lasts, so nothing is left half done."""
        self._closed = True
        self._waiters.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.shutdown(kill_workers=True)
        self._waiters.shutdown(wait=wait)

    def _start(self, lane: int) -> loky.ProcessPoolExecutor:
        return loky.ProcessPoolExecutor(
            max_workers=1,
            env=self._environments[lane],
            initializer=worker.start,
            initargs=(os.getpid(),),
        )

    def _run(self, fn: Callable, args: tuple, kwargs: dict[str, Any]) -> Any:
        lane = self._idle.get()
        try:
            return self._processes[lane].submit(fn, *args, **kwargs).result()
        except loky.BrokenProcessPool as error:
            if not self._closed:
                self._processes[lane] = self._start(lane)
            raise WorkerDiedError("its worker crashed or ran out of memory") from error
        finally:
            self._idle.put(lane)
