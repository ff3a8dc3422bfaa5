"""What the zoo knows about each public data set. Every module of `builtin/` adds its `DATASETS`."""

import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path

from . import builtin
from .archive import Archive
from .download import Remote
from .errors import unknown
from .protocols import BY_SUBJECT, Protocol
from .recordings import Recording


@dataclass(frozen=True, kw_only=True)
class Spec:
    """A data set: where it is, how to read it, and what its publisher says that it holds."""

    name: str
    summary: str
    credit: str
    origin: tuple[Remote, ...] | Path  # addresses to try in turn, or a file in the package
    files: str  # a regular expression for the ends of the paths that `read` needs
    read: Callable[[Archive], Iterable[Recording]]
    channels: tuple[str, ...]
    classes: tuple[str, ...]
    rate_hz: float
    window: int
    step: int
    published_recordings: tuple[str, ...]
    published_rows: int
    windowed: bool = False  # published as ready windows, each of which `read` gives as a recording
    label_by_last_sample: bool = False  # else by the majority
    own_protocols: Mapping[str, Protocol] = field(default_factory=dict)
    default_protocol: str = "subjects"

    @property
    def protocols(self) -> dict[str, Protocol]:
        return {**self.own_protocols, **BY_SUBJECT}


def list_datasets() -> list[str]:
    """The names that `load` accepts."""
    return sorted(_specs())


def find(name: str) -> Spec:
    if name not in _specs():
        raise unknown("data set", name, list_datasets())
    return _specs()[name]


@cache
def _specs() -> dict[str, Spec]:
    modules = pkgutil.iter_modules(builtin.__path__, f"{builtin.__name__}.")
    return {spec.name: spec for module in modules for spec in import_module(module.name).DATASETS}
