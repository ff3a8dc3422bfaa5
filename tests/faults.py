"""Starting a command, and catching it in the middle of its work."""

import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
from commands import command_line, environment


def until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def workers_of(command):
    children = psutil.Process(command.pid).children(recursive=True)
    return [
        child for child in children if not is_gone(child) and "popen_loky" in str(child.cmdline())
    ]


@contextmanager
def started(line, **variables):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell ignores it
    with subprocess.Popen(line, **pipes, text=True, env=environment() | variables) as command:
        try:
            yield command
        finally:
            command.kill()


def dask(*arguments):
    """A Dask scheduler or worker, silent and with no dashboard."""
    line = [sys.executable, "-m", "dask", *arguments]
    line += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    return started(line, DASK_LOGGING__DISTRIBUTED="error")


@contextmanager
def under_way(name, *arguments, out):
    """A command whose first training has left a checkpoint."""
    line = command_line(name, *arguments, "--out", out, "--format", "json")
    with started(line, ZOO_CHECKPOINT_SECONDS="0") as command:
        until(lambda: command.poll() is not None or any(out.rglob("*.checkpoint.npz")))
        assert command.poll() is None, command.stderr.read()
        yield command
