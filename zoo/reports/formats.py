"""Tables as text for a terminal, Markdown, LaTeX, CSV or JSON."""

import csv
import io
import json
from collections.abc import Callable

from tabulate import tabulate

from ..datasets.console import printable
from . import text
from .tables import Row, Table, describe

HEADERS = (
    "model",
    "width",
    "params",
    "FLOPs",
    "weighted F1",
    "macro F1",
    "accuracy",
    "time",
    "runs",
    "Pareto",
    "recipe",
)
ALIGNMENT = ("left", *["right"] * 8, "left", "left")


def render(tables: list[Table], style: str) -> str:
    return FORMATS[style](tables)


def _cells(row: Row) -> tuple[str, ...]:
    def score(mean: float, spread: float | None) -> str:
        return f"{mean:.3f}" if spread is None else f"{mean:.3f} ± {spread:.3f}"

    return (
        row.model,
        f"{row.width:g}" if row.params else "",
        f"{row.params:,}",
        text.magnitude(row.flops),
        score(row.weighted_f1, row.weighted_f1_sd),
        score(row.macro_f1, row.macro_f1_sd),
        score(row.accuracy, row.accuracy_sd),
        text.duration(row.train_seconds),
        str(row.runs),
        "yes" if row.pareto else "",
        row.recipe,
    )


def _grid(table: Table, escape: Callable[[str], str], style: str) -> str:
    cells = [[escape(cell) for cell in _cells(row)] for row in table.rows]
    return tabulate(cells, HEADERS, style, disable_numparse=True, colalign=ALIGNMENT)


def _terminal(tables: list[Table]) -> str:
    return "\n".join(
        f"{printable(describe(table.setting))}\n\n{_grid(table, printable, 'simple')}\n"
        for table in tables
    )


def markdown_table(table: Table) -> str:
    return (
        f"**{text.markdown(describe(table.setting))}**\n\n{_grid(table, text.markdown, 'pipe')}\n"
    )


def _markdown(tables: list[Table]) -> str:
    return "\n".join(map(markdown_table, tables))


def _latex(tables: list[Table]) -> str:
    return "\n".join(
        "\\begin{table}\n\\centering\\scriptsize\\setlength{\\tabcolsep}{3pt}\n"
        f"\\caption{{{text.latex(describe(table.setting))}}}\n"
        f"{_grid(table, text.latex, 'latex_raw')}\n\\end{{table}}\n"
        for table in tables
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
