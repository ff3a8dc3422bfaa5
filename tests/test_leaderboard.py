"""Tables and plots from records alone."""

import csv
import io
import json
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from commands import ROOT, TINY, python, refusal, rows, run
from markdown_it import MarkdownIt

from zoo import list_models
from zoo.reports.formats import FORMATS, render
from zoo.reports.plot import draw
from zoo.reports.tables import build_tables
from zoo.storage.files import slug, write_atomically
from zoo.storage.records import read_records


@pytest.fixture
def folder(finished, tmp_path):
    shutil.copytree(finished[0], tmp_path / "runs")
    return tmp_path / "runs"


@pytest.fixture
def record(finished):
    return next(record for record in read_records(finished[0]) if record.model == TINY)


def generated(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_it_gives_the_rows_of_the_comparison_without_tensorflow(finished, folder):
    code = f"""
import sys, zoo.leaderboard
sys.argv[1:] = [r"{folder}", "--format", "json"]
zoo.leaderboard.main()
assert "tensorflow" not in sys.modules
"""
    printed = python(code).replace(str(folder), str(finished[0]))
    assert json.loads(printed) == list(finished[2].values())


def test_files_regenerate_byte_for_byte_with_or_without_weights(folder):
    run("leaderboard", folder, "--check", status=1)
    run("leaderboard", folder)
    first = generated(folder)
    assert sorted(name.rpartition(".")[2] for name in first) == [
        "csv",
        "html",
        "json",
        "md",
        "svg",
        "tex",
    ]
    for path in [*folder.rglob("*.keras"), *map(folder.joinpath, first)]:
        path.unlink()
    assert "model_file" not in rows("leaderboard", folder)[TINY]
    assert generated(folder) == first
    run("leaderboard", folder, "--check")
    next(folder.rglob("*tiny*")).unlink()
    assert "leaderboard.md is stale" in run("leaderboard", folder, "--check", status=1).stderr


def test_a_plot_names_a_shared_recipe_once(record):
    forest = replace(record, model="random-forest", recipe=None, recipe_name="")
    assert draw(*build_tables([record, forest])).count(b"3 epochs") == 1
    other = replace(record, model="other", recipe_name="paper")
    plot = draw(*build_tables([record, forest, other]))
    assert b">other (paper)<" in plot and b">random-forest<" in plot


def test_a_plot_names_the_whole_zoo_and_a_search_s_finalists(record):
    names = [*list_models(), "random-forest", "minirocket", *(f"found-{n}" for n in range(4))]
    plot = draw(*build_tables([replace(record, model=name) for name in names])).decode()
    assert [name for name in names if f">{name}<" not in plot] == []


def test_the_committed_results_are_current():
    run("leaderboard", ROOT / "results", "--check")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda fields: "{",
        lambda fields: "[]",
        lambda fields: json.dumps(fields | {"format": 99}),
        lambda fields: json.dumps(fields | {"params": "many"}),
        lambda fields: json.dumps(fields | {"confusions": {"3": [[1]]}}),
    ],
)
def test_an_unreadable_record_is_named_and_the_rest_load(folder, spoil):
    path = next(folder.rglob("*tiny*.json"))
    path.write_text(spoil(json.loads(path.read_text())))
    done = run("leaderboard", folder, "--format", "json")
    assert path.name in done.stderr
    assert sorted(row["runs"] for row in json.loads(done.stdout)) == [1, 2, 2]


def test_an_empty_folder_is_a_mistake(tmp_path):
    assert "no run records" in refusal("leaderboard", tmp_path)


def test_means_and_spreads_count_a_copied_record_once(finished):
    records = [record for record in read_records(finished[0]) if record.model == TINY]
    f1 = [record.scores.weighted_f1 for record in records]
    (row,) = build_tables([*records, records[0]])[0].rows
    assert (row.runs, row.weighted_f1, row.weighted_f1_sd) == pytest.approx(
        (2, np.mean(f1), np.std(f1, ddof=1))
    )


def test_a_row_that_lacks_folds_says_so(record):
    (table,) = build_tables([replace(record, setting=replace(record.setting, folds=5))])
    assert "only 1 of 5 folds" in table.rows[0].recipe


@pytest.mark.parametrize("seed", range(10))
def test_the_front_is_exactly_the_undominated_rows(record, seed):
    rng = np.random.default_rng(seed)
    records = [
        replace(
            record,
            model=f"m{n}",
            params=int(rng.integers(1, 6)),
            confusions={"1": [[9, int(rng.integers(5))], [0, 9]]},
        )
        for n in range(12)
    ]
    (table,) = build_tables(records)
    points = [(row.params, -row.weighted_f1) for row in table.rows]
    for row, point in zip(table.rows, points, strict=True):
        beaten = any(
            other != point and other[0] <= point[0] and other[1] <= point[1] for other in points
        )
        assert row.pareto == (not beaten)


def test_every_format_marks_partial_data(record):
    setting = replace(record.setting, caveats=("partial: 4 of 30 subjects",))
    tables = build_tables([replace(record, setting=setting)])
    for text in [*(render(tables, style) for style in FORMATS), draw(tables[0]).decode()]:
        assert "partial: 4 of 30 subjects" in text


def test_a_hostile_name_stays_text(record):
    name = "=<b>&_%|$x$ [a](b) \\input{x} ../*y*"
    tables = build_tables([replace(record, model=name)])
    html = MarkdownIt().enable("table").render(render(tables, "markdown"))
    cell = ElementTree.fromstring(f"<div>{html}</div>").find(".//td")
    assert (cell.text, len(cell)) == (name, 0)
    assert next(csv.DictReader(io.StringIO(render(tables, "csv"))))["model"] == "'" + name
    assert r"=\textless{}b\textgreater{}\&\_\%\textbar{}\$x\$" in render(tables, "latex")
    assert r"\input" not in render(tables, "latex")
    assert name in [node.text for node in ElementTree.fromstring(draw(tables[0])).iter()]
    assert "\x1b" not in render(build_tables([replace(record, model="a\x1b[2J")]), "table")
    assert "/" not in slug(name) and slug("..") == "unnamed"


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    write_atomically(tmp_path / "file", b"old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match=r"No space left.*file"):
        write_atomically(tmp_path / "file", b"new")
    assert generated(tmp_path) == {"file": b"old"}
