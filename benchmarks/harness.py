"""What the benchmarks share: generated data, and whole commands timed from outside.

The data is made up, in the publishers' layouts. It serves for timing, and never for a score.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parent), str(HERE.parent / "tests")]

import archives  # noqa: E402

_scratch = tempfile.TemporaryDirectory(prefix="zoo-benchmark-")
SCRATCH = Path(_scratch.name)
os.environ["ZOO_CACHE"] = str(SCRATCH / "cache")
os.environ["PYTHONPATH"] = os.pathsep.join([str(HERE.parent), str(HERE)])

SHAPES = {"128 x 9": "uci-har", "30 x 113": "opportunity", "151 x 3": "unimib-shar"}


def new_folder():
    return Path(tempfile.mkdtemp(dir=SCRATCH))


def source(dataset, windows):
    """A folder whose default protocol has about this many training windows."""
    if dataset == "uci-har":
        files = archives.uci_har(round(windows / 17))
    elif dataset == "unimib-shar":
        files = archives.unimib_shar(repeats=round(windows / 18 / 17))
    else:
        files = archives.opportunity(rows=15 * round(windows / 18) + 15)
    return archives.unpacked(files, new_folder())


class Timing(NamedTuple):
    seconds: float
    megabytes: list[float]  # of the command and its workers, sampled as it ran
    output: str


def timed(*arguments, watch_memory=False):
    """Run Python with these arguments."""
    began, megabytes = time.perf_counter(), []
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        command = subprocess.Popen(
            [sys.executable, *map(str, arguments)], stdout=output, stderr=errors
        )
        while watch_memory and command.poll() is None:
            with suppress(psutil.NoSuchProcess):
                parent = psutil.Process(command.pid)
                family = [parent, *parent.children(recursive=True)]
                megabytes.append(sum(process.memory_info().rss for process in family) / 1e6)
            time.sleep(0.1)
        failed = command.wait()
        seconds = time.perf_counter() - began
        output.seek(0)
        errors.seek(0)
        if failed:
            raise RuntimeError(errors.read())
        return Timing(seconds, megabytes, output.read())
