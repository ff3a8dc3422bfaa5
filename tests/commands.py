"""Running the commands as a user does."""

import json
import os
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).parent
ROOT = TESTS.parent
TINY = "builders:tiny"


def command_line(command, *arguments):
    return [sys.executable, "-m", f"zoo.{command}", *map(str, arguments)]


def environment():
    """Finds the tests' builders, and leaves TensorFlow's settings to the product."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    path = os.pathsep.join(filter(None, [str(TESTS), os.environ.get("PYTHONPATH")]))
    return inherited | {"PYTHONPATH": path}


def execute(line, status=0, cwd=None, timeout=300):
    done = subprocess.run(
        line, capture_output=True, text=True, env=environment(), cwd=cwd, timeout=timeout
    )
    assert done.returncode == status, done.stderr
    return done


def run(command, *arguments, **options):
    return execute(command_line(command, *arguments), **options)


def python(code, **options):
    return execute([sys.executable, "-c", code], **options).stdout


def rows(command, *arguments, **options):
    """The printed JSON rows, by model."""
    printed = run(command, *arguments, "--format", "json", **options).stdout
    return {row["model"]: row for row in json.loads(printed)}


def refusal(command, *arguments):
    """The message for a user's mistake, which is short and has no traceback."""
    done = run(command, *arguments, status=2)
    message = done.stderr[done.stderr.index("error: ") :]
    assert done.stdout == ""
    assert "Traceback" not in done.stderr
    assert len(message.splitlines()) <= 2
    return message
