"""Tables as text for a terminal, Markdown, LaTeX, CSV or JSON."""

import csv
import io
import json
from collections.abc import Callable, Iterator
from itertools import compress

from tabulate import tabulate

from ..datasets.console import printable
from ..units import duration, magnitude
from . import ranking, text
from .statistics import FEWEST_SUBJECTS
from .tables import Row, Table, describe

HEADERS = (
    "model",
    "width",
    "params",
    "FLOPs",
    "weighted F1",
    "95 % interval",
    "like best",
    "macro F1",
    "accuracy",
    "time",
    "runs",
    "Pareto",
    "recipe",
)
ALIGNMENT = ("left", *["right"] * 5, "left", *["right"] * 4, "left", "left")
NOT_IN_LATEX = ("accuracy", "time")  # to fit a page
NOT_IN_BRIEF = (*NOT_IN_LATEX, "FLOPs", "macro F1", "Pareto")


def render(tables: list[Table], style: str) -> str:
    return FORMATS[style](tables)


def cells(row: Row) -> tuple[str, ...]:
    def score(mean: float, spread: float | None) -> str:
        return f"{mean:.3f}" if spread is None else f"{mean:.3f} ± {spread:.3f}"

    low, high = row.weighted_f1_low, row.weighted_f1_high
    return (
        row.model,
        f"{row.width:g}" if row.params else "",
        f"{row.params:,}",
        magnitude(row.flops),
        score(row.weighted_f1, row.weighted_f1_sd),
        "" if low is None else f"{low:.3f}-{high:.3f}",
        "yes" if row.like_best else "",
        score(row.macro_f1, row.macro_f1_sd),
        score(row.accuracy, row.accuracy_sd),
        duration(row.train_seconds),
        str(row.runs),
        "yes" if row.pareto else "",
        row.recipe,
    )


def footnote(table: Table) -> str:
    subjects = max(row.test_subjects for row in table.rows)
    spread = " ± is the deviation over seeds and folds." * any(row.runs > 1 for row in table.rows)
    if subjects < FEWEST_SUBJECTS:
        return f"Too few test subjects ({subjects}) for an interval or a test.{spread}"
    return (
        f"Intervals are over the {subjects} test subjects. Like best: paired t-tests with Holm's "
        f"correction find no difference from the first row.{spread}"
    )


def _grid(table: Table, escape: Callable[[str], str], style: str, hidden: tuple[str, ...]) -> str:
    """Without the hidden columns, and those that are empty in every row."""
    texts = [[escape(cell) for cell in cells(row)] for row in table.rows]
    used = [
        any(column) and name not in hidden for name, *column in zip(HEADERS, *texts, strict=True)
    ]
    headers, alignment, *body = (
        list(compress(line, used)) for line in (map(escape, HEADERS), ALIGNMENT, *texts)
    )
    return tabulate(body, headers, style, disable_numparse=True, colalign=alignment)


def _parts(
    tables: list[Table], escape: Callable[[str], str], style: str, hidden: tuple[str, ...] = ()
) -> Iterator[tuple[str, ...]]:
    """The title, grid and footnote of each table, and then of their mean ranks."""
    for table in tables:
        grid = _grid(table, escape, style, hidden)
        yield escape(describe(table.setting)), grid, escape(footnote(table))
    if ranks := ranking.mean_ranks(tables):
        body = [list(map(escape, row)) for row in ranks.cells]
        grid = tabulate(body, ranking.HEADERS, style, disable_numparse=True)
        yield escape(ranks.title), grid, "Only rows that all of these have are ranked."


def _terminal(tables: list[Table]) -> str:
    return "\n".join("\n\n".join(part) + "\n" for part in _parts(tables, printable, "simple"))


def markdown_parts(tables: list[Table], *, brief: bool = False) -> list[str]:
    parts = _parts(tables, text.markdown, "pipe", NOT_IN_BRIEF if brief else ())
    return [f"**{title}**\n\n{grid}\n\n{note}\n" for title, grid, note in parts]


def _markdown(tables: list[Table]) -> str:
    return "\n".join(markdown_parts(tables))


def _latex(tables: list[Table]) -> str:
    return "\n".join(
        "\\begin{table}\n\\centering\\scriptsize\\setlength{\\tabcolsep}{3pt}\n"
        f"\\caption{{{title}. {note}}}\n\\makebox[\\linewidth]{{{grid}}}\n\\end{{table}}\n"
        for title, grid, note in _parts(tables, text.latex, "latex_raw", NOT_IN_LATEX)
    )


def _csv(tables: list[Table]) -> str:
    rows = [row.fields() for table in tables for row in table.rows]
    output = io.StringIO()
    columns = {name: None for row in rows for name in row}
    writer = csv.DictWriter(output, list(columns), lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow(
            {k: text.spreadsheet(v) if isinstance(v, str) else v for k, v in row.items()}
        )
    return output.getvalue()


def _json(tables: list[Table]) -> str:
    return json.dumps([row.fields() for table in tables for row in table.rows], indent=2) + "\n"


FORMATS: dict[str, Callable[[list[Table]], str]] = {
    "table": _terminal,
    "markdown": _markdown,
    "latex": _latex,
    "csv": _csv,
    "json": _json,
}
