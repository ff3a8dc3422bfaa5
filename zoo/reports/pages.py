"""The files that a leaderboard keeps beside its records."""

import re
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path
from urllib.parse import quote

from ..storage.files import slug, write_atomically
from .formats import markdown_parts, render
from .html import render_page
from .plot import draw, is_drawn
from .tables import Table, short_hash


def stale_files(tables: list[Table], folder: Path) -> list[Path]:
    texts = _stale_texts(tables, folder)
    return [*texts, *_stale_plots(tables, folder)]


def write_files(tables: list[Table], folder: Path) -> list[Path]:
    """Bring the folder's tables and plots up to date, and return those that changed."""
    plots = {path: draw(table) for path, table in _stale_plots(tables, folder).items()}
    contents = _stale_texts(tables, folder) | plots
    for path, content in contents.items():
        write_atomically(path, content)
    return list(contents)


def _plot_name(table: Table) -> str:
    setting = table.setting
    return f"{slug(setting.dataset)}-{slug(setting.protocol)}-{short_hash(astuple(setting))}.svg"


def _stale_plots(tables: list[Table], folder: Path) -> dict[Path, Table]:
    paths = {folder / _plot_name(table): table for table in tables}
    return {path: table for path, table in paths.items() if not is_drawn(table, path)}


def _stale_texts(tables: list[Table], folder: Path) -> dict[Path, bytes]:
    # These files depend on the records alone, not on which weights lie beside them.
    no_files = partial(replace, model_file=None, architecture_file=None)
    tables = [Table(table.setting, list(map(no_files, table.rows))) for table in tables]
    pictures = [f"\n![Weighted F1 against parameters]({_plot_name(table)})\n" for table in tables]
    sections = [a + b for a, b in zip(markdown_parts(tables), [*pictures, ""], strict=False)]
    texts = {
        "md": "\n".join(["# Leaderboard\n", *sections]),
        "html": render_page(tables),
        "tex": render(tables, "latex"),
        "csv": render(tables, "csv"),
        "json": render(tables, "json"),
    }
    wanted = {folder / f"leaderboard.{suffix}": text.encode() for suffix, text in texts.items()}
    return {
        path: text
        for path, text in (wanted | _headlines(tables, folder.resolve())).items()
        if not path.exists() or path.read_bytes() != text
    }


def _headlines(tables: list[Table], folder: Path) -> dict[Path, bytes]:
    """The README above the folder, with a table between each pair of marks that asks for one."""
    readme = folder.with_name("README.md") if folder.name else folder
    mark = rf"(<!-- leaderboard: {re.escape(folder.name)}/(.+?) -->\r?\n).*?(<!-- end -->)".encode()

    def filled(found: re.Match[bytes]) -> bytes:
        parts = [
            f"{markdown_parts([table])[0]}\n"
            f"![Weighted F1 against parameters]({quote(folder.name)}/{_plot_name(table)})\n"
            for table in tables
            if table.setting.dataset.encode() == found[2]
        ]
        return found[1] + "\n".join(parts).encode() + found[3]

    if not readme.is_file():
        return {}
    return {readme: re.sub(mark, filled, readme.read_bytes(), flags=re.DOTALL)}
