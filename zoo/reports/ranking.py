"""Mean ranks across data sets."""

from typing import NamedTuple

import numpy as np

from .statistics import ranks
from .tables import Table

HEADERS = ("model", "width", "recipe", "mean rank")


class Ranking(NamedTuple):
    title: str
    cells: list[tuple[str, ...]]  # best first


def mean_ranks(tables: list[Table]) -> Ranking | None:
    """Of the rows that all data sets have. Each counts once, by its table with the most rows."""
    largest = {t.setting.dataset: t for t in sorted(tables, key=lambda table: len(table.rows))}
    scores = [
        {
            (row.model, f"{row.width:g}", row.recipe): row.weighted_f1
            for row in table.rows
            if row.params
        }
        for table in largest.values()
    ]
    if len(scores) < 2 or len(shared := sorted(set.intersection(*map(set, scores)))) < 2:
        return None
    means = np.mean([ranks(np.array([one[key] for key in shared])) for one in scores], axis=0)
    names = (
        name + "".join(f" ({caveat.partition(':')[0]})" for caveat in table.setting.caveats)
        for name, table in sorted(largest.items())
    )
    return Ranking(
        f"Mean rank by weighted F1 on {', '.join(names)}",
        [(*shared[n], f"{means[n]:.2f}") for n in np.argsort(means, kind="stable")],
    )
