"""Weighted F1 against parameter count, as SVG."""

import io
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..datasets.console import printable
from .tables import Table, describe, short_hash

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MARKERS = "osD^vP*X"
MAX_NAMED = 32  # models in the legend: the whole zoo, and the finalists of two searches


@contextmanager
def new_figure(width: float, height: float) -> Iterator["Figure"]:
    """Saved inside this block, a figure's text stays text, and its bytes are the same each time."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context({"svg.hashsalt": "zoo", "svg.fonttype": "none", "font.size": 9}):
        yield Figure(figsize=(width, height))


def svg_bytes(figure: "Figure", description: str | None = None) -> bytes:
    output = io.BytesIO()
    figure.savefig(
        output,
        format="svg",
        bbox_inches="tight",
        metadata={"Date": None, "Creator": None, "Description": description},
    )
    return output.getvalue()


def is_drawn(table: Table, path: Path) -> bool:
    """Whether `path` shows this table. Asking does not load matplotlib, which is slow."""
    return path.exists() and _stamp(table).encode() in path.read_bytes()


def draw(table: Table) -> bytes:
    """Each model's widths are joined, the Pareto front is drawn, and a reference row is a level."""
    with new_figure(9, 5.6) as figure:
        axes = figure.add_axes(
            (0.1, 0.11, 0.6, 0.77), xlabel="parameters", ylabel="weighted F1 on test data"
        )
        rows = sorted((row for row in table.rows if row.params), key=lambda row: row.params)
        front = [row for row in rows if row.pareto]
        xs = [row.params for row in front + rows[-1:]] if front else []  # on to the largest model
        ys = [row.weighted_f1 for row in front + front[-1:]]
        lines: dict[str, Any] = {
            "Pareto front": axes.step(xs, ys, where="post", color="0.75", linewidth=3, zorder=1)[0]
        }
        recipes = {row.recipe for row in rows if row.recipe}  # a reference row has none
        first = sorted(rows, key=lambda row: (not row.pareto, -row.weighted_f1))
        named = list(dict.fromkeys((row.model, row.recipe) for row in first))[:MAX_NAMED]
        if others := [row for row in rows if (row.model, row.recipe) not in named]:
            places = [row.params for row in others], [row.weighted_f1 for row in others]
            lines["others"] = axes.scatter(*places, s=8, color="0.6")
        for number, (model, recipe) in enumerate(sorted(named)):
            family = [row for row in rows if (row.model, row.recipe) == (model, recipe)]
            name = f"{model} ({recipe})" if recipe and len(recipes) > 1 else model
            lines[name] = axes.errorbar(
                [row.params for row in family],
                [row.weighted_f1 for row in family],
                [row.weighted_f1_sd or 0 for row in family],
                marker=MARKERS[number % len(MARKERS)],
                linewidth=1,
            )
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter("")
        if rows:
            axes.set_xlim(10 ** (len(str(rows[0].params)) - 1), 10 ** len(str(rows[-1].params)))
        axes.set_ylim(axes.get_ylim())  # a floor far below would squash the models together
        for row in table.rows:
            if not row.params:
                level = axes.axhline(row.weighted_f1, color="0.4", linestyle=":")
                lines[f"{row.model}: {row.weighted_f1:.3f}"] = level
        axes.grid(alpha=0.3)
        recipe = f"; recipe {min(recipes)}" if len(recipes) == 1 else ""
        title = textwrap.fill(printable(describe(table.setting) + recipe), 120)
        figure.text(0.1, 0.9, title, va="bottom", parse_math=False)
        labels = [printable(label) for label in lines]
        legend = figure.legend(
            list(lines.values()),
            labels,
            loc="upper left",
            bbox_to_anchor=(0.75, 0.89),
            frameon=False,
        )
        for label in legend.get_texts():
            label.set_parse_math(False)
        return svg_bytes(figure, _stamp(table))


def _stamp(table: Table) -> str:
    points = [(r.model, r.recipe, r.params, r.weighted_f1, r.weighted_f1_sd) for r in table.rows]
    return f"Drawn from table {short_hash((describe(table.setting), points))}"
