"""Imports run one way, and the commands' own process never loads TensorFlow."""

import ast
from importlib.util import resolve_name

from commands import ROOT, python

# The folders, and the lower ones that each may import. Any may import what is in `SHARED`.
BELOW = {
    "datasets": set(),
    "storage": {"datasets"},
    "reports": {"datasets", "storage"},
    "models": {"datasets", "storage"},
    "jobs": {"datasets", "storage", "models"},
    "training": {"datasets", "storage", "models", "jobs"},
    "device": {"datasets", "storage", "models", "jobs"},
}
SHARED = {"__version__", "recipes", "scoring", "units"}


def imported_by(layer):
    folder = ROOT / ("datasets" if layer == "datasets" else f"zoo/{layer}")
    for path in folder.rglob("*.py"):
        package = ".".join(["zoo", *path.parent.relative_to(folder.parent).parts])
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level:
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{module}.{alias.name}".split(".")[1] for alias in node.names)


def test_each_folder_imports_only_those_below_it():
    for layer, below in BELOW.items():
        allowed = {layer, *below, *(SHARED if below else ())}
        assert {layer} <= set(imported_by(layer)) <= allowed, layer


def test_a_command_loads_only_what_it_needs():
    code = """
import sys, zoo.datasets
print([name for name in sys.modules if name.startswith("zoo.") and "datasets" not in name])
import zoo.compare, zoo.leaderboard
print("zoo.search" in sys.modules)
import zoo.search.__main__
print("tensorflow" in sys.modules)
"""
    assert python(code).split() == ["[]", "False", "False"]
