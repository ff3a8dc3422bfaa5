"""Any kind of source that a user may bring, as a reading or as a cached data set."""

import os
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from ..cache import cached, stamp
from ..catalog import Facts, list_datasets
from ..corpus import Corpus
from ..errors import UserError
from ..protocols import FEWEST_SUBJECTS
from .files import on_disk, split_pattern
from .layout import Layout, Reading

WINDOW_SECONDS = 2


def locate(source: Any, layout: Layout) -> tuple[Any, Layout]:
    """A path in full, and its pattern, if it has one, moved into the layout."""
    if not isinstance(source, str | os.PathLike):
        return source, layout
    path, pattern = split_pattern(os.fspath(source))
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    return path.resolve(), replace(layout, pattern=pattern or layout.pattern)


def read(source: Any, layout: Layout, rate: float | None) -> Reading:
    """`source` is a path, a data frame, or the arrays `x`, `y` and `subject`."""
    is_file = isinstance(source, Path)
    if isinstance(source, Mapping | tuple) or (is_file and source.suffix.lower() == ".npz"):
        from .ready import read_windows

        return read_windows(source, rate)
    if not (is_file or hasattr(source, "reset_index")):
        raise UserError(
            f"expected a name, a path, a DataFrame or (x, y, subject), not {type(source).__name__}."
        )
    from .reader import read_tables

    return read_tables(source, layout, rate)


def own_data(source: Any, layout: Layout, rate: float | None) -> tuple[Facts, Corpus]:
    """Files are parsed again only when they, or the options, have changed."""
    is_file = isinstance(source, Path)
    name = source.name if is_file else "data frame" if hasattr(source, "reset_index") else "arrays"
    name += " (own)" * (name in list_datasets())

    def parse() -> tuple[Any, dict[str, Any]]:
        reading = read(source, layout, rate)
        if not reading.classes:
            raise UserError(
                f"{name} has no labels. Name their column with --label-column, "
                "or take them from paths with a --pattern such as '{label}/*.csv'."
            )
        recordings = iter(reading.recordings)
        if (first := next(recordings, None)) is None:
            raise UserError(f"nothing is left of {name}: {'; '.join(reading.notes[-2:])}.")
        about = {field: value for field, value in vars(reading).items() if field != "recordings"}
        return chain([first], recordings), about

    key = stamp(on_disk(source), layout, rate) if is_file else None
    corpus, about = cached("own", key, parse)
    ready, rate = about["ready_window"], about["rate_hz"]
    window = ready or (rate and max(2, round(WINDOW_SECONDS * rate)))
    by_subject = len(set(corpus.subjects.tolist())) >= FEWEST_SUBJECTS
    facts = Facts(
        name=name,
        channels=tuple(about["channels"]),
        classes=tuple(about["classes"]),
        rate_hz=rate,
        window=window,
        step=ready or (window and window // 2),
        windowed=bool(ready),
        default_protocol="subjects" if by_subject else "recordings",
        notes=tuple(about["notes"]),
    )
    return facts, corpus
