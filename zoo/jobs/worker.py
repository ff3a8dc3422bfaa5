"""A worker's side: how it starts, and the door through which tasks reach TensorFlow."""

import gc
import io
import os
import pickle
import signal
import threading
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import psutil

from ..datasets.corpus import Samples


def start(parent: int) -> None:
    """Go quiet, tie this process's life to its parent's, and load TensorFlow."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_exit_after, args=(parent,), daemon=True).start()
    sink = os.open(
        os.environ.get("ZOO_WORKER_LOG") or os.devnull,
        os.O_WRONLY | os.O_CREAT | os.O_APPEND,
        0o666,
    )
    for stream in (1, 2):
        os.dup2(sink, stream)
    # TensorFlow's million objects live for good, so the collector need never look at them.
    gc.disable()
    with suppress(ImportError):  # the first task meets the same error, and can report it
        import_module("keras")
    gc.freeze()
    gc.enable()


def call(task: str, *args: Any) -> Any:
    module, _, function = task.rpartition(".")
    try:
        return getattr(import_module(f"zoo.{module}"), function)(*args)
    except Exception as error:
        kind = type(error)
        if kind.__name__ == "ResourceExhaustedError":
            raise MemoryError from None
        if kind.__module__.partition(".")[0] in ("builtins", "zoo"):
            raise
        # To read this one, the caller would have to import TensorFlow or a user's module.
        raise RuntimeError(f"{kind.__name__}: {error}") from None


def call_packed(task: str, packed: bytes, folder: Path) -> Any:
    """For a cluster: the arguments' samples are files in `folder`."""

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, samples: tuple[str, int]) -> Samples:
            return Samples(folder / samples[0], samples[1])

    return call(task, *Unpacker(io.BytesIO(packed)).load())


def _exit_after(parent: int) -> None:
    try:
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    finally:
        os._exit(1)
