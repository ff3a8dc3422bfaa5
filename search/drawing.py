"""Draw the cell of an architecture file as SVG, on standard output."""

import sys
import textwrap
from pathlib import Path

from ..datasets.cli import Parser, run_command
from ..datasets.errors import UserError
from ..models.architecture import Architecture
from ..reports.plot import new_figure, svg_bytes


def draw_cell(architecture: Architecture) -> bytes:
    """A row for each state, top down. A branch leaves its state's column and enters its node."""
    if not (nodes := len(architecture.cell)):
        raise UserError(f"a network of the {architecture.space} space has no cell to draw.")
    states = nodes + 2
    with new_figure(1.5 * states + 2, 0.8 * nodes + 2.4) as figure:
        axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.7, states + 0.7), ylim=(nodes + 1.7, -1.3))
        axes.set_axis_off()

        def box(x: float, y: float, text: str, colour: str) -> None:
            style = {"boxstyle": "round,pad=0.7", "facecolor": colour, "edgecolor": "0.3"}
            axes.text(x, y, text, ha="center", va="center", bbox=style, zorder=3)

        def wire(state: int, x: float, y: float, label: str) -> None:
            axes.plot([state, state], [max(0, state - 1), y], color="0.4", linewidth=1)
            axes.plot([state], [y], "o", color="0.4", markersize=3)
            axes.annotate(
                "", (x - 0.22, y), (state, y), arrowprops={"arrowstyle": "->", "color": "0.4"}
            )
            axes.text(x - 0.3, y - 0.02, label, ha="right", va="bottom", fontsize=8)

        for state in (0, 1):
            box(state, 0, f"input {state}", "#e8e8e8")
        for row, node in enumerate(architecture.cell, 1):
            box(row + 1, row, f"add {row + 1}", "#cfe2f3")
            for offset, (operation, state) in zip((-0.12, 0.12), node, strict=True):
                wire(state, row + 1, row + offset, operation)
        box(states, nodes + 1, "concat" if len(architecture.outputs) > 1 else "output", "#d9ead3")
        for state in architecture.outputs:
            wire(state, states, nodes + 1, "")
        settings = ", ".join(f"{name}={value}" for name, value in architecture.settings.items())
        axes.text(-0.5, -1.15, f"{architecture.name}\n{textwrap.fill(settings, 100)}", va="top")
        return svg_bytes(figure)


def main() -> int:
    parser = Parser(prog="python -m zoo.search.drawing", description=__doc__)
    parser.add_argument("file", type=Path, metavar="FILE.json")
    sys.stdout.buffer.write(draw_cell(Architecture.read(parser.parse_args().file)))
    return 0


if __name__ == "__main__":
    run_command(main)
