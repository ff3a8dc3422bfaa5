"""What the zoo knows about each public data set. Every module of `builtin/` adds its `DATASETS`."""

import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from pathlib import Path

from . import builtin
from .archive import Archive
from .corpus import Corpus
from .download import Remote
from .errors import unknown
from .protocols import BY_RECORDING, BY_SUBJECT, Protocol
from .recordings import Recording


@dataclass(frozen=True, kw_only=True)
class Facts:
    """What is known of a data set besides its samples."""

    name: str
    credit: str = ""
    channels: tuple[str, ...]
    classes: tuple[str, ...]
    rate_hz: float | None
    window: int | None
    step: int | None
    windowed: bool = False  # it comes as ready windows, each of which is read as a recording
    label_by_last_sample: bool = False  # else by the majority
    protocols: Mapping[str, Protocol] = field(default_factory=lambda: BY_SUBJECT | BY_RECORDING)
    default_protocol: str = "subjects"
    missing: tuple[str, ...] = ()  # published recordings that the source lacks
    caveat: str | None = None  # how the source differs from what is published
    notes: tuple[str, ...] = ()  # what was left out or changed in reading


@dataclass(frozen=True, kw_only=True)
class Spec(Facts):
    """A public data set: where it is, how to read it, and what its publisher says it holds."""

    summary: str
    origin: tuple[Remote, ...] | Path  # addresses to try in turn, or a file in the package
    files: str  # a regular expression for the ends of the paths that `read` needs
    read: Callable[[Archive], Iterable[Recording]]
    rate_hz: float
    usual_rate_hz: float | None = None  # what it is resampled to, unless a rate is asked for
    published_recordings: tuple[str, ...]
    published_rows: int
    own_protocols: Mapping[str, Protocol] = field(default_factory=dict)
    protocols: Mapping[str, Protocol] = field(init=False)

    def __post_init__(self) -> None:
        shared = BY_SUBJECT if self.windowed else BY_SUBJECT | BY_RECORDING
        object.__setattr__(self, "protocols", {**self.own_protocols, **shared})

    def checked(self, corpus: Corpus) -> Facts:
        """These facts, with how what was read differs from the publisher's counts."""
        present, rows = set(corpus.recordings.tolist()), int(corpus.source_rows)
        missing = tuple(name for name in self.published_recordings if name not in present)
        caveat = None
        if missing:
            count = len(self.published_recordings)
            unit = f"{missing[0].split()[0]}s" if " " in missing[0] else "recordings"
            caveat = f"partial: {count - len(missing)} of {count} {unit}"
        elif rows != self.published_rows:
            kind = "partial" if rows < self.published_rows else "altered"
            caveat = f"{kind}: {rows:,} rows where {self.published_rows:,} are published"
        known = {name: getattr(self, name) for name in Facts.__annotations__}
        return replace(Facts(**known), missing=missing, caveat=caveat)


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
