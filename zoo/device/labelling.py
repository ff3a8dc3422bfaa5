"""Labelling a new recording with a trained or an exported model."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..datasets import UserError, Windows
from ..datasets.console import note
from ..datasets.corpus import Corpus, write_corpus
from ..datasets.errors import require_positive
from ..datasets.own.layout import Layout, Reading
from ..datasets.own.names import folded
from ..datasets.own.source import locate, read
from ..datasets.recordings import Recording
from ..datasets.resampling import at_rate, check_rate
from ..datasets.windows import majority_labels, window_starts
from ..scoring import confusion_matrix, scores
from ..storage.model_file import LITE_SUFFIX, ModelInfo, read_exported, read_info

if TYPE_CHECKING:
    import pandas as pd


def label_recording(
    model: str | os.PathLike[str],
    data: Any,
    *,
    rate: float | None = None,
    step: int | None = None,
    **columns: Any,
) -> "pd.DataFrame":
    """A row for each window of `data`, which is anything that `zoo.datasets.load` reads.

    `rate` is that of data with no time column, and `columns` takes `load`'s column keywords.
    If the data has labels, `attrs["scores"]` holds the scores.
    """
    import pandas as pd

    path = Path(model).expanduser()
    content, info = read_exported(path) if path.suffix == LITE_SUFFIX else (None, read_info(path))
    if info is None:
        raise UserError(f"{path} was not trained by the zoo, so its channels are not known.")
    check_rate(rate)
    require_positive(step=step)
    reading = _read(data, info, rate, columns)
    step = step or (info.window if reading.ready_window else info.step)
    origins: list[float] = []

    def recordings() -> Iterator[Recording]:
        for recording in reading.recordings:
            if reading.rate_hz and info.rate_hz and not reading.ready_window:
                recording = at_rate(recording, reading.rate_hz, info.rate_hz)
            if len(recording.samples) >= info.window:
                origins.append(recording.start)
                yield recording
        if not origins:
            raise UserError(
                f"no unbroken stretch fills the model's window of {info.window} samples."
            )

    with tempfile.TemporaryDirectory(prefix="zoo-") as scratch:
        write_corpus(recordings(), info.rate_hz, Path(scratch))
        corpus = Corpus.open(Path(scratch))
        if (absent := np.isnan(corpus.means).any(axis=0)).any():
            name = info.channels[absent.argmax()]
            raise UserError(f"the channel {name!r} has no value in a whole recording.")
        starts, segments = window_starts(corpus.lengths, info.window, step)
        truth = majority_labels(corpus.labels, starts, info.window)
        windows = Windows(
            corpus.samples, starts, info.window, truth, corpus.subjects[segments], None
        )
        probabilities = _probabilities(path, content, windows)

    hertz = info.rate_hz or reading.rate_hz or 1
    rows_in = starts - (np.cumsum(corpus.lengths) - corpus.lengths)[segments]
    seconds = (
        starts / hertz if reading.ready_window else np.array(origins)[segments] + rows_in / hertz
    )
    table = pd.DataFrame(
        {
            "start": seconds.round(4),
            "end": (seconds + info.window / hertz).round(4),
            "label": np.array(info.classes, object)[probabilities.argmax(axis=1)],
            "confidence": probabilities.max(axis=1).astype(float).round(4),
        }
    )
    if len(set(corpus.recordings.tolist())) > 1:
        table["recording"] = corpus.recordings[segments]
    if info.options.get("target") != "subject" and (truth >= 0).any():
        names, known = _named_like(reading.classes, info.classes), truth >= 0
        table["true_label"] = np.array([*names, ""], object)[truth]
        table.attrs["scores"] = _scores(table[known], info.classes)
    return table


def _read(data: Any, info: ModelInfo, rate: float | None, columns: dict[str, Any]) -> Reading:
    if strange := set(columns) - set(Layout.__annotations__):
        raise TypeError(f"unexpected keywords: {', '.join(sorted(strange))}")
    layout = Layout.of(columns, trained=Layout.of(info.options))
    source, layout = locate(data, replace(layout, channels=layout.channels or info.channels))
    reading = read(source, layout, rate)
    for text in reading.notes:
        if "asked for" not in text:
            note(f"{text}.")
    found = (reading.ready_window or info.window, len(reading.channels))
    if found != (needed := (info.window, len(info.channels))):
        raise UserError(f"the model takes windows of {needed}, and these are {found}.")
    if info.rate_hz and not (reading.rate_hz or reading.ready_window):
        note(f"With no time column or --rate, the rate is taken to be {info.rate_hz:g} Hz.")
    return reading


def _probabilities(path: Path, content: bytes | None, windows: Windows) -> NDArray:
    if content:
        from .lite import LiteModel

        return windows.apply(LiteModel(content))
    from ..jobs.workers import Workers, threads_per_job

    with Workers.for_plan(1, threads_per_job(1), None) as workers:
        return np.asarray(workers.ask("device.tasks.probabilities", path, windows).result())


def _named_like(names: tuple[str, ...], classes: tuple[str, ...]) -> list[str]:
    spellings = {folded(name): name for name in classes}
    return [spellings.get(folded(name), name) for name in names]


def _scores(table: "pd.DataFrame", classes: tuple[str, ...]) -> dict[str, float]:
    if strange := sorted(set(table["true_label"]) - set(classes)):
        note(f"The model has no class for {', '.join(map(repr, strange[:10]))}: counted as wrong.")
    numbers = {name: number for number, name in enumerate((*classes, *strange))}
    true, predicted = (table[column].map(numbers).to_numpy() for column in ("true_label", "label"))
    found = scores(confusion_matrix(true, predicted, len(numbers)))
    return {**found._asdict(), "windows": len(table)}
