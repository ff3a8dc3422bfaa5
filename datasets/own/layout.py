"""What a user may say about their files, and what is read from them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ..errors import UserError, unknown
from ..options import items
from ..recordings import Recording

TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
MAX_BYTES = 4 * 2**30  # of all the files, unpacked
MAX_CHANNELS = 1000
MAX_CLASSES = 1000
NO_SUBJECT = "unknown"


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The column options of `load`. Whatever is None is recognised by its usual names."""

    pattern: str | None = None
    columns: tuple[str, ...] | None = None
    channels: tuple[str, ...] | None = None
    subject_column: str | None = None
    label_column: str | None = None
    recording_column: str | None = None
    time_column: str | None = None
    time_unit: str | None = None
    trained: "Layout | None" = None  # how a model's own files were read; used where it fits

    @classmethod
    def of(cls, options: dict[str, Any], trained: "Layout | None" = None) -> "Layout":
        """From keywords of `load`, in which a list may be text with commas."""
        given: dict[str, Any] = {name: options.get(name) for name in cls.__annotations__}
        given["trained"] = trained
        for name in ("columns", "channels"):
            if given[name] is not None:
                given[name] = tuple(items(given[name]))
        if given["time_unit"] not in (None, *TIME_UNITS):
            raise unknown("time unit", given["time_unit"], TIME_UNITS)
        return cls(**given)


@dataclass(frozen=True, kw_only=True)
class Reading:
    """`recordings` can be gone through once, and `notes` is whole only after that."""

    channels: tuple[str, ...]
    classes: tuple[str, ...]
    rate_hz: float | None
    recordings: Iterable[Recording]
    ready_window: int | None = None  # if each recording is one ready window, its length
    notes: list[str] = field(default_factory=list)  # what was left out or changed, and why


def too_large(name: object) -> UserError:
    return UserError(
        f"{name} is over the limit of {MAX_BYTES >> 30} GB of recordings. Pass a part of it."
    )
