"""Following a page of the docs, on little data and short schedules."""

import re
import shlex
import socket
from contextlib import ExitStack

import archives
from commands import python, run
from faults import dask

import zoo

GENERATED = ("uci-har", "opportunity", "unimib-shar")


def follow(page, folder, epochs=1):
    """Run every block of `page` in `folder`. Returns what its last command gave."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    text, done = page.read_text("utf-8").replace(":8786", f":{port}"), None
    with ExitStack() as background:
        for language, block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", text):
            if language == "python":
                done = python(block, cwd=folder)
            elif language == "json":
                (folder / "example.json").write_text(block)
                done = zoo.create_model(folder / "example.json", (12, 3), 2)
            else:
                for line in block.replace("\\\n", "").splitlines():
                    words = shlex.split(line, comments=True)
                    if words[0] == "dask":
                        background.enter_context(_dask(words, port))
                    elif "venv" not in words:  # installing, which the tests have come through
                        done = _command(words, folder, epochs)
    return done


def _dask(words, port):
    own = ["--port", port] if "scheduler" in words else ["--host", "127.0.0.1", "--nthreads", "1"]
    return dask(*words[1:-1], *own)


def _command(words, folder, epochs):
    assert words[:2] == ["python", "-m"]
    name = words[2].removeprefix("zoo.")
    found = {"MODEL.keras": "*.keras", "runs/watch/compact-1a2b3c4d.json": "compact-????????.json"}
    arguments = [min(folder.rglob(found[w])) if w in found else w for w in words[3:]]
    for data in set(GENERATED) & set(words):
        files = getattr(archives, data.replace("-", "_"))()
        arguments += ["--source", archives.unpacked(files, folder / "sources" / data)]
    if name in ("compare", "search"):
        arguments += ["--epochs", epochs, *["--window", 16, "--step", 400] * ("watch" in words)]
    if name == "search":
        arguments += ["--population", 1, "--generations", 1, "--max-params", 3000]
    if name == "compare" and "--models" not in words:
        arguments += ["--models", "harnas-s"]
    return run(name, *arguments, *["--dry-run"] * ("all" in words), cwd=folder)
