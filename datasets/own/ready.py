"""Ready windows: an `.npz` file or arrays, with `x`, `y` and optionally `subject`."""

import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import UserError
from ..recordings import Recording
from .layout import MAX_BYTES, MAX_CHANNELS, MAX_CLASSES, NO_SUBJECT, Reading, too_large
from .names import Names

_KEYS = {"x": "x", "y": "y", "subject": "subject", "subjects": "subject", "labels": "y"}


def read_windows(source: Path | Mapping[str, Any] | tuple, rate: float | None) -> Reading:
    name = source.name if isinstance(source, Path) else "the data"
    arrays = _arrays(source)
    x = arrays.get("x")
    if x is None or x.ndim not in (2, 3) or not x.size or x.dtype.kind not in "biuf":
        found = "none" if x is None else f"{x.shape} of {x.dtype}"
        raise UserError(f"{name} needs `x`, numbers as (windows, time, channels), and has {found}.")
    x = np.atleast_3d(x)
    if 4 * x.size > MAX_BYTES:
        raise too_large(name)
    if x.shape[2] > MAX_CHANNELS:
        raise UserError(f"{name} is over the limit of {MAX_CHANNELS:,} channels, in {x.shape}.")
    labels, classes = _numbered(name, "y", arrays, len(x))
    subjects, people = _numbered(name, "subject", arrays, len(x))
    if len(classes) > MAX_CLASSES:
        raise UserError(f"{name} is over the limit of {MAX_CLASSES:,} labels.")
    if people and subjects.min() < 0:
        raise UserError(f"{name}: window {subjects.argmin() + 1} has an empty subject.")
    order, names = np.r_[np.argsort(classes.in_order()), -1], people.subjects()

    def recordings() -> Iterator[Recording]:
        for number, (window, label) in enumerate(zip(x, order[labels], strict=True)):
            subject = names.get(subjects[number], NO_SUBJECT)
            yield Recording(str(subject), subject, window, np.full(len(window), label))

    return Reading(
        channels=tuple(f"channel {number + 1}" for number in range(x.shape[2])),
        classes=tuple(map(classes.name, classes.in_order())),
        rate_hz=rate,
        recordings=recordings(),
        ready_window=x.shape[1],
    )


def _arrays(source: Path | Mapping[str, Any] | tuple) -> dict[str, NDArray]:
    def known(arrays: Mapping[str, Any]) -> dict[str, NDArray]:
        return {_KEYS[k.lower()]: np.asarray(arrays[k]) for k in arrays if k.lower() in _KEYS}

    if not isinstance(source, Path):
        return known(
            dict(zip(_KEYS, source, strict=False)) if isinstance(source, tuple) else source
        )
    try:
        with zipfile.ZipFile(source) as archive:
            fits = sum(member.file_size for member in archive.infolist()) <= MAX_BYTES
        if fits:
            with np.load(source, allow_pickle=False) as stored:
                return known(stored)
    except Exception as error:  # whatever a parser raises means that the file is damaged
        raise UserError(
            f"cannot read {source.name}: {str(error).splitlines()[:1] or ''}. "
            "Save arrays of numbers or text, not objects, with numpy.savez."
        ) from error
    raise too_large(source.name)


def _numbered(name: str, key: str, arrays: dict[str, NDArray], count: int) -> tuple[NDArray, Names]:
    values, names = arrays.get(key, np.full(count, "")), Names()
    if values.ndim == 2 and values.shape[1] > 1 and np.isin(values, (0, 1)).all():
        values = np.where(values.sum(axis=1) == 1, values.argmax(axis=1), np.nan)  # one-hot
    if values.shape not in ((count,), (count, 1)):
        raise UserError(f"{name} has {count:,} windows, but its `{key}` is {values.shape}.")
    values = np.strings.decode(values, errors="replace") if values.dtype.kind == "S" else values
    present = [None if value != value else value for value in values.ravel().tolist()]
    return np.array(list(map(names.number, present))), names
