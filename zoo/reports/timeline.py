"""A labelled recording as a picture."""

import io
from typing import TYPE_CHECKING

import numpy as np

from ..datasets.console import printable
from .plot import new_figure

if TYPE_CHECKING:
    import pandas as pd

SUFFIXES = (".png", ".svg", ".pdf")


def draw_timeline(table: "pd.DataFrame", suffix: str) -> bytes:
    """A lane for each class, with the true labels under the model's. Recordings follow in turn."""
    length = float(table["end"].iloc[0] - table["start"].iloc[0])
    steps = np.diff(table["start"], append=np.inf)
    apart = (steps <= 0) | (steps > 10 * length)
    widths = np.where(apart, length, np.minimum(steps, length))
    left = np.r_[0, np.cumsum(np.where(apart, length, steps))[:-1]]
    layers = {"label": ("model", -0.35, 0.45, "C0"), "true_label": ("truth", 0.15, 0.2, "0.3")}
    columns = [column for column in layers if column in table]
    lanes = sorted({name for column in columns for name in table[column]} - {""})

    with new_figure(11, min(1.4 + 0.4 * len(lanes), 40)) as figure:
        axes = figure.add_subplot(xlabel="seconds of recording")
        for column in columns:
            title, offset, height, colour = layers[column]
            for lane, name in enumerate(lanes):
                edges = np.diff((table[column] == name).to_numpy(int), prepend=0, append=0)
                first, last = np.flatnonzero(edges > 0), np.flatnonzero(edges < 0) - 1
                spans = [*zip(left[first], (left + widths)[last] - left[first], strict=True)]
                label = None if lane else title
                axes.broken_barh(spans, (lane + offset, height), color=colour, lw=0, label=label)
        axes.set_yticks(range(len(lanes)), [printable(n)[:40] for n in lanes], parse_math=False)
        axes.set(xlim=(0, left[-1] + length), ylim=(len(lanes) - 0.5, -0.5))
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False)
        figure.tight_layout()
        figure.savefig(output := io.BytesIO(), format=suffix[1:], dpi=150)
    return output.getvalue()
