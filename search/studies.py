"""Tables and plots of what the searches in a folder found, as in the HARNAS paper."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ..datasets.cli import Parser, run_command
from ..datasets.console import note
from ..datasets.errors import UserError
from ..reports.plot import new_figure, svg_bytes
from ..reports.tables import short_hash
from ..reports.text import markdown
from ..storage.files import slug, write_atomically
from .journal import OBJECTIVES, SUFFIX, Candidate, Journal, front
from .pareto import hypervolume

GROUPINGS = {
    "objectives": "objectives",
    "concat_nodes": "Concat nodes",
    "filters": "width",
    "nodes": "node count",
    "window": "window length",
}
SHARES_OF_COMPUTE = (0.25, 0.5, 0.75, 1.0)


def candidate_frame(journals: list[Journal]) -> pd.DataFrame:
    """A row for each scored candidate. `minutes` is the training time spent up to and with it."""
    rows = []
    for search, journal in enumerate(journals):
        brief, minutes = journal.brief, 0.0
        best = front(journal.candidates, brief.objectives)
        for candidate in journal.candidates:
            minutes += candidate.seconds / 60
            if candidate.status in ("complete", "stopped"):
                architecture = candidate.architecture
                rows.append(
                    {
                        "search": search,
                        "strategy": brief.strategy,
                        "objectives": ", ".join(brief.objectives),
                        "nodes": brief.nodes,
                        "window": brief.setting.window,
                        "generation": candidate.generation + 1,
                        "minutes": minutes,
                        "on_front": any(candidate is member for member in best),
                        "concat_nodes": len(architecture.outputs),
                        "filters": architecture.settings["filters"],
                        "operation": [name for node in architecture.cell for name, _ in node],
                        "error": 1 - candidate.f1,
                        **{name: getattr(candidate.costs, name) for name in OBJECTIVES[1:]},
                    }
                )
    return pd.DataFrame(rows)


def means_by(frame: pd.DataFrame, column: str) -> pd.DataFrame:
    groups = frame.groupby(column)
    table = groups[list(OBJECTIVES)].mean()
    table.insert(0, "candidates", groups.size())
    table["on a front"] = groups["on_front"].sum()
    table["error on a front"] = frame[frame.on_front].groupby(column)["error"].mean()
    return table


def operation_shares(frame: pd.DataFrame) -> pd.DataFrame:
    parts = {"all": frame, "on a front": frame[frame.on_front]}
    parts |= {f"{count} Concat": part for count, part in frame.groupby("concat_nodes")}
    shares = {
        name: part["operation"].explode().value_counts(normalize=True)
        for name, part in parts.items()
    }
    return pd.DataFrame(shares).fillna(0).sort_index()


def hypervolumes(frame: pd.DataFrame, shares: np.ndarray) -> pd.DataFrame:
    """Of each search's front, at shares of the training time that all of the searches reached.

    The reference point is the median error and the highest costs of all their candidates.
    """
    costs = frame["objectives"].iloc[0].split(", ")[1:]
    points = pd.concat([frame["error"], np.log10(frame[costs])], axis=1)
    reference = np.array([points["error"].median(), *points[costs].max()])
    minutes = shares * frame.groupby("search")["minutes"].max().min()
    volumes = {
        key: [
            hypervolume(points.loc[part.index[part.minutes <= m]].to_numpy(), reference)
            for m in minutes
        ]
        for key, part in frame.groupby(["strategy", "search"])
    }
    return pd.DataFrame(volumes, index=pd.Index(minutes, name="minutes of training"))


def fronts_plot(journal: Journal) -> bytes:
    """Error against the first cost, with the front as it stood after each generation."""
    cost = (*journal.brief.objectives, "params")[1]
    frame = candidate_frame([journal])
    with new_figure(8, 4.8) as figure:
        axes = figure.add_subplot(
            xlabel=cost, ylabel="error on the search folds", xscale="log", yscale="log"
        )
        dots = axes.scatter(frame[cost], frame["error"], 8, frame["generation"], alpha=0.5)
        best: list[Candidate] = []
        for number in frame["generation"].unique():
            best = front(best + journal.generation(number - 1), ("error", cost))
            corners = np.reshape(sorted((getattr(c.costs, cost), 1 - c.f1) for c in best), (-1, 2))
            axes.step(*corners.T, where="post", color=dots.to_rgba(number), linewidth=1)
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter("{x:g}")
        figure.colorbar(dots, label="generation")
        return svg_bytes(figure)


def groups_plot(frame: pd.DataFrame, column: str) -> bytes:
    groups = dict(list(frame.groupby(column)))
    with new_figure(12, 3) as figure:
        for axes, name in zip(figure.subplots(1, len(OBJECTIVES)), OBJECTIVES, strict=True):
            labels = [str(label).replace(", ", "\n") for label in groups]
            axes.boxplot(
                [part[name] for part in groups.values()], tick_labels=labels, showfliers=False
            )
            axes.set(title=name, xlabel=GROUPINGS[column])
        figure.tight_layout()
        return svg_bytes(figure)


def frame_plot(table: pd.DataFrame, kind: str, label: str) -> bytes:
    with new_figure(8, 4.5) as figure:
        table.plot(kind=kind, ax=figure.add_subplot(), ylabel=label)
        figure.tight_layout()
        return svg_bytes(figure)


def sections(journals: list[Journal]) -> Iterator[tuple[str, pd.DataFrame | None, bytes]]:
    """Titles, tables and plots for searches of one space on the same data."""
    frame = candidate_frame(journals)
    for column, title in GROUPINGS.items():
        yield f"By {title}", means_by(frame, column), groups_plot(frame, column)
    if frame["nodes"].any():
        shares = operation_shares(frame)
        plot = frame_plot(shares[["all", "on a front"]], "bar", "share")
        yield "Share of each operation", shares, plot
    for (objectives, window, nodes), part in frame.groupby(["objectives", "window", "nodes"]):
        by_strategy = hypervolumes(part, np.array(SHARES_OF_COMPUTE)).T.groupby(level=0)
        table = by_strategy.agg(["mean", "std"])
        table.columns = [f"{minutes:.1f} min, {statistic}" for minutes, statistic in table.columns]
        table["searches"] = by_strategy.size()
        curves = hypervolumes(part, np.linspace(0, 1, 41)).T.groupby(level=0).mean().T
        if "random" in curves:
            reached = curves >= curves["random"].iloc[-1]
            table["minutes to random's last"] = reached.idxmax().where(reached.any())
        title = f"Hypervolume of {objectives}; window {window}, {nodes} nodes"
        yield title, table, frame_plot(curves, "line", "hypervolume")
    for journal in journals:
        yield f"Fronts of {journal.path.name.removesuffix(SUFFIX)}", None, fronts_plot(journal)


def main() -> int:
    parser = Parser(prog="python -m zoo.search.studies", description=__doc__)
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="a folder that zoo.search wrote to"
    )
    folder = parser.parse_args().folder
    groups: dict[str, list[Journal]] = {}
    for journal in map(Journal.read, sorted(folder.rglob(f"*{SUFFIX}"))):
        brief, setting = journal.brief, journal.brief.setting
        title = f"{setting.dataset} {setting.version}, {setting.protocol}, {brief.space} space"
        if front(journal.candidates, brief.objectives):
            groups.setdefault("; ".join([title, *setting.caveats]), []).append(journal)
    if not groups:
        raise UserError(f"there are no search records in {folder}. Pass the --out of zoo.search.")

    page = ["# Search studies", "Errors are 1 - weighted F1 on subject folds of the training data."]
    for title, journals in groups.items():
        page.append(f"## {markdown(title)}")
        for heading, table, plot in sections(journals):
            name = f"{slug(heading)}-{short_hash((title, heading))}.svg"
            write_atomically(folder / "studies" / name, plot)
            page.append(f"### {markdown(heading)}")
            if table is not None:
                page.append(table.map(_figure).to_markdown(disable_numparse=True))
            page.append(f"![]({name})")
    write_atomically(folder / "studies" / "README.md", "\n\n".join(page).encode() + b"\n")
    print("\n\n".join(part for part in page if not part.startswith(("![]", "### Fronts"))))
    note(f"Wrote the tables and plots to {folder / 'studies'}.")
    return 0


def _figure(value: float) -> str:
    if pd.isna(value):
        return ""
    return f"{value:,.0f}" if value >= 100 or value % 1 == 0 else f"{value:.4f}"


if __name__ == "__main__":
    run_command(main)
