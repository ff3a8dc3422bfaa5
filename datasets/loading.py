"""`load`: from a name or a user's own data, and the data options, to a data set."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .cache import corpus_of, resampled
from .catalog import Facts, find, list_datasets
from .corpus import Corpus
from .dataset import Dataset
from .errors import UserError, require_positive, unknown
from .own.files import split_pattern
from .own.layout import Layout
from .own.source import locate, own_data
from .protocols import BY_RECORDING
from .resampling import check_rate

TARGETS = ("activity", "subject")
MAX_CAVEAT = 200


def load(
    dataset: Any,
    *,
    source: str | os.PathLike[str] | None = None,
    protocol: str | None = None,
    folds: int | None = None,
    window: int | None = None,
    step: int | None = None,
    rate: float | None = None,
    target: str | None = None,
    caveat: str | None = None,
    pattern: str | None = None,
    columns: str | Sequence[str] | None = None,
    channels: str | Sequence[str] | None = None,
    subject_column: str | None = None,
    label_column: str | None = None,
    recording_column: str | None = None,
    time_column: str | None = None,
    time_unit: str | None = None,
) -> Dataset:
    """Fetch and parse a data set, or find it in the cache. `window` and `step` count samples.

    `dataset` is a name, a path, a DataFrame, or the arrays `(x, y)` or `(x, y, subject)`.
    `caveat` is a remark that will stand beside every score, such as "derived: from images".
    The keywords from `pattern` on describe the columns of your own data.
    """
    layout = Layout.of(locals())
    require_positive(folds=folds, window=window, step=step)
    check_rate(rate)
    if target not in (None, *TARGETS):
        raise unknown("target", target, TARGETS)
    if len(caveat := " ".join((caveat or "").split())) > MAX_CAVEAT:
        raise UserError(f"--caveat may have up to {MAX_CAVEAT} characters.")
    choices: dict[str, Any] = {"protocol": protocol, "folds": folds, "window": window, "step": step}

    if isinstance(dataset, str) and dataset in list_datasets():
        if layout != Layout():
            raise UserError(f"the column options describe your own files, not {dataset}.")
        spec = find(dataset)
        rate = rate or spec.usual_rate_hz
        if target != "subject" and not (rate and spec.windowed):
            _settled(spec, **choices)  # a mistake is answered before any download
        corpus = corpus_of(spec, source)
        facts: Facts = spec.checked(corpus)
        if rate and rate != spec.rate_hz:
            corpus = resampled(corpus, spec.rate_hz, rate)
            facts = _at_rate(facts, rate / spec.rate_hz, corpus)
        local = source and Path(source).expanduser().exists()
        paths = {"dataset": dataset, "source": local and Path(source or "").expanduser().resolve()}
    else:
        if isinstance(dataset, str) and _is_no_path(dataset):
            raise unknown("data set", dataset, [*list_datasets(), "or a path that exists"])
        if source:
            raise UserError("--source is for a copy of a public data set. Drop it.")
        data, layout = locate(dataset, layout)
        facts, corpus = own_data(data, layout, rate)
        paths = {"dataset": isinstance(data, Path) and data}
    if target == "subject":
        facts = _of_subjects(facts, corpus)

    settled = _settled(facts, **choices)
    options = {**settled, "rate": rate, "target": target, "caveat": caveat, **vars(layout)}
    return Dataset(
        facts,
        corpus,
        {name: value for name, value in options.items() if value},
        {name: str(path) for name, path in paths.items() if path},
    )


def _is_no_path(text: str) -> bool:
    path, pattern = split_pattern(text)
    return not (pattern or path.exists() or path.suffix or len(path.parts) > 1) or not text


def _settled(
    facts: Facts, protocol: str | None, folds: int | None, window: int | None, step: int | None
) -> dict[str, Any]:
    """The same choices, checked, with the data set's own in place of those not made."""
    protocol = protocol or facts.default_protocol
    if protocol not in facts.protocols:
        raise unknown(f"{facts.name} protocol", protocol, facts.protocols)
    rules = facts.protocols[protocol]
    if folds and not rules.rotates:
        raise UserError(
            f"the protocol {protocol} fixes its folds. Use --folds with --protocol subjects."
        )
    usual_window, usual_step = rules.window or (facts.window, facts.step)
    if not (window := window or usual_window):
        raise UserError(f"{facts.name} has no time column. Give its rate in Hz with --rate.")
    step = step or (usual_step if window == usual_window else max(1, window // 2))
    if facts.windowed and (window, step) != (usual_window, usual_step):
        raise UserError(
            f"{facts.name} comes as windows of {facts.window}. Drop --window and --step."
        )
    return {"protocol": protocol, "folds": folds, "window": window, "step": step}


def _at_rate(facts: Facts, ratio: float, corpus: Corpus) -> Facts:
    """The default windows keep their length in seconds."""

    def scaled(samples: int) -> int:
        return max(1, round(samples * ratio))

    assert facts.rate_hz and facts.window and facts.step
    protocols = dict(facts.protocols)
    for name, rules in protocols.items():
        if rules.window:
            protocols[name] = replace(
                rules, window=(scaled(rules.window[0]), scaled(rules.window[1]))
            )
    return replace(
        facts,
        rate_hz=float(f"{facts.rate_hz * ratio:.12g}"),
        window=int(corpus.lengths[0]) if facts.windowed else scaled(facts.window),
        step=scaled(facts.step),
        protocols=protocols,
    )


def _of_subjects(facts: Facts, corpus: Corpus) -> Facts:
    """People are told apart on recordings that were not trained on."""
    if "recordings" not in facts.protocols:
        raise UserError(f"{facts.name} does not say which windows were recorded together.")
    rules = replace(BY_RECORDING["recordings"], caveat="the classes are the subjects")
    return replace(
        facts,
        classes=tuple(map(str, np.unique(corpus.subjects))),
        protocols={"recordings": rules},
        default_protocol="recordings",
    )
