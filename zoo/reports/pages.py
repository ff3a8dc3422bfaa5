"""The files that a leaderboard keeps beside its records."""

import re
from dataclasses import astuple, replace
from pathlib import Path
from urllib.parse import quote

from ..datasets.options import items
from ..storage.files import slug, write_atomically
from .formats import markdown_parts, render
from .html import render_page
from .plot import draw, is_drawn
from .tables import Row, Table, short_hash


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
    tables = [Table(table.setting, list(map(_without_files, table.rows))) for table in tables]
    pictures = map(_picture, tables)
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


def _without_files(row: Row) -> Row:
    has_files = row.model_file or row.architecture_file
    return replace(row, model_file=None, architecture_file=None) if has_files else row


def _headlines(tables: list[Table], folder: Path) -> dict[Path, bytes]:
    """The README above the folder, with a table between each pair of marks that asks for one."""
    readme = folder.with_name("README.md") if folder.name else folder
    opening = (
        rf"<!-- leaderboard: {re.escape(folder.name)}/(?P<data>.+?)(; only (?P<only>.+?))? -->"
    )
    marks = rf"(?P<start>{opening}\r?\n)(?s:.*?)(?P<end><!-- end -->)".encode()

    def filled(found: re.Match[bytes]) -> bytes:
        only = items(found["only"].decode(errors="replace")) if found["only"] else []
        parts = []
        for table in tables:
            if table.setting.dataset.encode() == found["data"]:
                best, *rest = table.rows
                rows = [best, *(row for row in rest if not only or row.model in only)]
                (text,) = markdown_parts([Table(table.setting, rows)], brief=bool(only))
                parts.append(text + _picture(table, f"{quote(folder.name)}/"))
        return found["start"] + "\n".join(parts).encode() + found["end"]

    return {readme: re.sub(marks, filled, readme.read_bytes())} if readme.is_file() else {}


def _picture(table: Table, place: str = "") -> str:
    return f"\n![Weighted F1 against parameters]({place}{_plot_name(table)})\n"
