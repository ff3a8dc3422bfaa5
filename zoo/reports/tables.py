"""Records grouped into tables that mix no protocols, and rows that mix no networks or recipes."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, NamedTuple

from numpy.typing import NDArray

from ..datasets.dataset import Setting
from ..scoring import Scores
from ..storage.records import Record, Validation
from .statistics import by_subject, interval, like_best


class Details(NamedTuple):
    confusion: NDArray  # summed over the runs
    subjects: dict[str, float]  # each one's weighted F1
    history: list[Validation]  # of the first run


@dataclass(frozen=True, kw_only=True)
class Row:
    """Means over seeds and folds. Each `_sd` is their standard deviation, or None for one run."""

    setting: Setting
    model: str
    width: float
    params: int
    flops: int | None
    weighted_f1: float
    weighted_f1_sd: float | None
    weighted_f1_low: float | None  # the 95 % interval over test subjects, if they are enough
    weighted_f1_high: float | None
    macro_f1: float
    macro_f1_sd: float | None
    accuracy: float
    accuracy_sd: float | None
    validation_f1: float
    test_windows: int  # over the folds that were run
    test_subjects: int
    train_seconds: float
    latency_ms: float | None
    runs: int
    recipe: str  # with whatever else sets this row apart; empty for a reference row
    details: Details = field(compare=False, repr=False)
    pareto: bool = False
    like_best: bool | None = None  # no test tells it from the best row
    model_file: Path | None = None
    architecture_file: Path | None = None

    def fields(self) -> dict[str, Any]:
        """The row as JSON, CSV and data frames give it."""
        own = dict(vars(self))
        setting, _ = own.pop("setting"), own.pop("details")
        for name in ("model_file", "architecture_file"):
            if path := own.pop(name):
                own[name] = str(path.resolve())
        return {
            "dataset": setting.dataset,
            "protocol": setting.protocol,
            "data_version": setting.version,
            "folds": setting.folds,
            "window": setting.window,
            "step": setting.step,
            "partial": any(caveat.startswith("partial") for caveat in setting.caveats),
            "caveats": "; ".join(setting.caveats),
            **own,
        }


@dataclass(frozen=True)
class Table:
    setting: Setting
    rows: list[Row]  # best first


def describe(setting: Setting) -> str:
    """A table's title."""
    folds = f", {setting.folds} folds" if setting.folds > 1 else ""
    caveats = "".join(f" ({caveat})" for caveat in setting.caveats)
    return (
        f"{setting.dataset}{caveats}: protocol {setting.protocol}{folds}, "
        f"windows of {setting.window} x {len(setting.channels)}, step {setting.step}, "
        f"data {setting.version}"
    )


def short_hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:6]


def build_tables(records: Iterable[Record]) -> list[Table]:
    by_setting = _grouped(records, lambda record: record.setting)
    return [_table(setting, by_setting[setting]) for setting in sorted(by_setting, key=_order)]


def _order(setting: Setting) -> tuple:
    return astuple(replace(setting, rate_hz=setting.rate_hz or 0))


def _table(setting: Setting, records: list[Record]) -> Table:
    groups = _grouped(records, lambda r: (r.model, r.width, r.dtype, r.architecture, r.recipe))
    rows = {key: _row(group) for key, group in groups.items()}
    # After an edit to a model, its old and new records would read alike.
    alike = Counter((row.model, row.width, row.recipe) for row in rows.values())
    for key, row in rows.items():
        if alike[row.model, row.width, row.recipe] > 1:
            rows[key] = replace(row, recipe=f"{row.recipe}, variant {short_hash(key)}")

    ranked = sorted(
        rows.values(), key=lambda r: (-r.weighted_f1, r.params, r.model, r.width, r.recipe)
    )
    marked: list[Row] = []
    front: Row | None = None  # the smallest row so far, and the best of that size
    for row, verdict in zip(ranked, like_best([r.details.subjects for r in ranked]), strict=True):
        pareto = (
            front is None
            or row.params < front.params
            or (row.params, row.weighted_f1) == (front.params, front.weighted_f1)
        )
        front = row if pareto else front
        marked.append(replace(row, pareto=pareto, like_best=verdict))
    return Table(setting, marked)


def _row(records: list[Record]) -> Row:
    # A copied record is still one run. The copy with a model beside it stands for both.
    copies = _grouped(records, lambda record: (record.fold, record.seed))
    runs = [max(copies[run], key=lambda record: bool(record.model_file)) for run in sorted(copies)]
    first = runs[0]
    folds = _grouped(runs, lambda record: record.fold)
    statistics: dict[str, Any] = {}
    for name, values in zip(
        Scores._fields, zip(*(run.scores for run in runs), strict=True), strict=True
    ):
        statistics |= {name: fmean(values), f"{name}_sd": stdev(values) if len(runs) > 1 else None}
    subjects = by_subject([(list(run.confusions), run.counts) for run in runs])
    low, high = interval(statistics["weighted_f1"], subjects.without) or (None, None)
    confusion = sum((run.confusion for run in runs[1:]), first.confusion)
    labels = [
        first.recipe_name,
        first.dtype if first.dtype != "float32" else "",
        f"only {len(folds)} of {first.setting.folds} folds"
        if len(folds) < first.setting.folds
        else "",
        "uneven seeds across folds" if len(set(map(len, folds.values()))) > 1 else "",
    ]
    return Row(
        setting=first.setting,
        model=first.model,
        width=first.width,
        params=first.params,
        flops=first.flops,
        **statistics,
        validation_f1=fmean(run.validation_f1 for run in runs),
        weighted_f1_low=low,
        weighted_f1_high=high,
        test_windows=sum(int(fold[0].confusion.sum()) for fold in folds.values()),
        test_subjects=len(subjects.alone),
        latency_ms=first.latency_ms,
        details=Details(confusion, subjects.alone, first.history),
        train_seconds=round(fmean(run.train_seconds for run in runs), 2),
        runs=len(runs),
        recipe=", ".join(filter(None, labels)),
        model_file=first.model_file,
        architecture_file=first.architecture_file,
    )


def _grouped(
    records: Iterable[Record], key: Callable[[Record], Hashable]
) -> dict[Any, list[Record]]:
    groups = defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return groups
