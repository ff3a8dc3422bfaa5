"""The leaderboard as one page that needs no network."""

from pathlib import Path
from typing import Any

from ..datasets.own.names import natural_order
from . import ranking
from .formats import HEADERS, cells, footnote
from .tables import Row, Table, describe

TEMPLATES = Path(__file__).with_name("page")


def render_page(tables: list[Table]) -> str:
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True, trim_blocks=True
    )
    sections = [
        {"title": describe(table.setting), "rows": map(cells, table.rows), "note": footnote(table)}
        for table in tables
    ]
    data = [{"classes": t.setting.classes, "rows": list(map(_details, t.rows))} for t in tables]
    return templates.get_template("page.html").render(
        headers=HEADERS,
        sections=sections,
        data=data,
        ranking=ranking.mean_ranks(tables),
        ranking_headers=ranking.HEADERS,
    )


def _details(row: Row) -> dict[str, Any]:
    subjects = row.details.subjects
    plain = ("model", "width", "recipe", "params", "flops", "latency_ms", "runs")
    return {
        **{name: getattr(row, name) for name in plain},
        "f1": round(row.weighted_f1, 6),
        "confusion": row.details.confusion.tolist(),
        "subjects": [
            [name, round(subjects[name], 4)] for name in sorted(subjects, key=natural_order)
        ],
        "curve": [[point.step, round(point.weighted_f1, 4)] for point in row.details.history],
    }
