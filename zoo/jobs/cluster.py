"""The same tasks on a Dask cluster, which need share no files with this computer.

Each of the cluster's threads hands its tasks to a local worker of its own. So TensorFlow gets the
same settings as here, and its leaks and crashes never reach Dask's process.
"""

import asyncio
import io
import multiprocessing
import os
import pickle
import shutil
import tempfile
import uuid
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import cloudpickle
import distributed

from ..datasets.corpus import Samples
from ..datasets.errors import UserError
from .pool import Pool, WorkerDiedError
from .workers import Workers, environment

CONNECT_SECONDS = 5
PART_BYTES = 64 * 2**20


class Cluster(Pool):
    is_local = False

    def __init__(self, address: str, limit: int | None) -> None:
        try:
            # A client that fails to connect is slow and loud to end. A notebook has its own loop.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, _knock(address)).result()
        except (OSError, ValueError) as error:
            raise UserError(
                f"no Dask scheduler answers at {address}. Give one such as tcp://HOST:8786."
            ) from error
        self._client = distributed.Client(address, set_as_default=False)
        self._address, self._limit = address, limit
        self._name = f"zoo-{uuid.uuid4().hex}"
        self._uploads: dict[Path, str] = {}
        self._running: set[distributed.Future] = set()
        self._client.register_plugin(Lanes(), self._name)
        self._client.register_plugin(Janitor(self._client.id, self._name), self._name)

    @property
    def count(self) -> int:
        """Follows the cluster as it grows. With no worker yet, one task waits for the first."""
        try:
            threads = max(1, sum(self._client.nthreads().values()))
        except (OSError, RuntimeError, AttributeError) as error:
            raise self._lost() from error
        return int(min(threads, self._limit or threads))

    def ask(self, task: str, *args: Any) -> Future:
        class Packer(cloudpickle.Pickler):
            persistent_id = staticmethod(self._uploaded)

        Packer(packed := io.BytesIO()).dump(args)
        result: Future = Future()

        def finish(remote: distributed.Future) -> None:
            self._running.discard(remote)
            try:
                result.set_result(pickle.loads(remote.result()))
            except distributed.KilledWorker:
                result.set_exception(WorkerDiedError("its workers kept dying"))
            except BaseException as error:
                result.set_exception(error if remote.status == "error" else self._lost())

        remote = self._client.submit(_run, self._name, task, packed.getvalue(), pure=False)
        self._running.add(remote)
        remote.add_done_callback(finish)
        return result

    def interrupt(self) -> None:
        self._client.cancel(list(self._running))

    def close(self) -> None:
        """The scheduler then cancels this client's tasks, and the janitor clears up."""
        with suppress(OSError):
            self._client.close(timeout=2)

    def _uploaded(self, value: object) -> tuple[str, int] | None:
        """Samples go to each worker once, and to any that joins later."""
        if not isinstance(value, Samples):
            return None
        if value.path not in self._uploads:
            self._uploads[value.path] = name = str(len(self._uploads))
            with value.path.open("rb") as file:
                while part := file.read(PART_BYTES):
                    upload = Upload(self._name, name, file.tell() - len(part), part)
                    self._client.register_plugin(upload, f"{self._name}-{name}-{file.tell()}")
        return self._uploads[value.path], value.channels

    def _lost(self) -> ConnectionAbortedError:
        return ConnectionAbortedError(
            f"the scheduler at {self._address} is lost. Finished work is kept: run this again."
        )


class Lanes(distributed.WorkerPlugin):
    """One command's folder and warm workers, on a Dask worker."""

    def setup(self, worker: distributed.Worker) -> None:
        multiprocessing.current_process().daemon = False  # or it could start no process
        self.folder = Path(tempfile.mkdtemp(prefix="zoo-", dir=worker.local_directory))
        self.idle: SimpleQueue[Workers] = SimpleQueue()

    def teardown(self, worker: distributed.Worker) -> None:
        while not self.idle.empty():
            self.idle.get().close()
        shutil.rmtree(self.folder, ignore_errors=True)


class Upload(distributed.WorkerPlugin):
    """A part of a file of samples."""

    def __init__(self, command: str, file: str, offset: int, content: bytes) -> None:
        self._place, self._content = (command, file, offset), content

    def setup(self, worker: distributed.Worker) -> None:
        command, name, offset = self._place
        path = worker.plugins[command].folder / name
        path.touch()
        with path.open("r+b") as file:
            file.seek(offset)
            file.write(self._content)
        self._content = b""


class Janitor(distributed.SchedulerPlugin):
    """Removes a command's plugins when it leaves, even if it was killed."""

    def __init__(self, client: str, command: str) -> None:
        self._client, self._command = client, command

    def remove_client(self, scheduler: distributed.Scheduler, client: str) -> None:
        if client == self._client:
            scheduler.loop.add_callback(self._clear, scheduler)

    async def _clear(self, scheduler: distributed.Scheduler) -> None:
        scheduler.remove_plugin(self._command)
        for name in [name for name in scheduler.worker_plugins if name.startswith(self._command)]:
            await scheduler.unregister_worker_plugin(None, name)


async def _knock(address: str) -> None:
    security = distributed.Security().get_connection_args("client")
    connection = await distributed.comm.connect(address, CONNECT_SECONDS, **security)
    await connection.close()


def _run(command: str, task: str, packed: bytes) -> bytes:
    """On a thread of a Dask worker."""
    worker = distributed.get_worker()
    lanes, state = worker.plugins[command], worker.state.tasks[worker.get_current_task()]
    try:
        lane = lanes.idle.get_nowait()
    except Empty:
        lane = Workers([environment(1, os.environ.get("CUDA_VISIBLE_DEVICES"))])
    future = lane.ask("jobs.worker.call_packed", task, packed, lanes.folder)
    while wait([future], 0.5).not_done and state.state != "cancelled":
        pass
    if future.done() and command in worker.plugins:
        lanes.idle.put(lane)
    else:
        lane.close()
    return pickle.dumps(future.result())
