"""Long checks, which `tox -e slow` runs. Timings are in `benchmarks/`."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import archives
import pytest
from commands import ROOT, execute, rows, run
from manual import follow

import zoo
from zoo.models.registry import BASELINES, SEARCHED
from zoo.storage.records import read_records

pytestmark = pytest.mark.slow


def test_every_model_learns_uci_har_quickly(real_data, tmp_path):
    """But for `harnas`, which needs an hour."""
    names = [*(name for name in zoo.list_models() if name != "harnas"), "random-forest"]
    options = ["--dataset", "uci-har", "--source", real_data / "uci-har.zip", "--quick"]
    table = rows("compare", *options, "--models", ",".join(names), "--out", tmp_path, timeout=3600)
    assert {row["test_windows"] for row in table.values()} == {2947}
    assert [name for name in names if table[name]["validation_f1"] < 0.88] == []
    for name in SEARCHED:
        report = rows("export", table[name]["model_file"], "--to", tmp_path / "m.tflite", "--int8")
        assert report["LiteRT int8"]["validation_f1"] >= table[name]["validation_f1"] - 0.01


def test_the_guide_from_a_csv_file_to_a_labelled_recording(real_data, tmp_path):
    """Its own commands, on shorter schedules."""
    shutil.copy(real_data / "opportunity-locomotion-wrist.csv.gz", tmp_path / "wrist.csv.gz")
    done = follow(ROOT / "docs" / "your-data.md", tmp_path, epochs=3)
    assert float(re.search(r"weighted F1 ([.\d]+),", done.stderr)[1]) > 0.3
    assert len((tmp_path / "labels.csv").read_text().splitlines()) == 1 + 6068
    assert (tmp_path / "timeline.png").read_bytes().startswith(b"\x89PNG")


def test_the_other_data_sets_train(real_data, tmp_path):
    sources = {
        "hapt": ["--source", real_data / "hapt.zip"],
        "daphnet": ["--source", real_data / "daphnet-7-runs.zip", "--protocol", "subjects"],
        real_data / "glasgow-radar-maps.npz": [],
    }
    for name in ("pamap2", "hhar", "glasgow-radar"):
        files = getattr(archives, name.replace("-", "_"))()
        sources[name] = ["--source", archives.unpacked(files, tmp_path / name)]
    for name, source in sources.items():
        options = [
            "--models",
            "harnas-s",
            "--epochs",
            8 if source else 3,
            "--out",
            tmp_path / "out",
        ]
        options += ["--batch-size", 8] * (name in ("pamap2", "glasgow-radar"))
        table = rows("compare", "--dataset", name, *source, *options)
        # Daphnet's one validation patient seldom freezes, so that floor is 0.92.
        floor = table["majority"]["validation_f1"]
        assert name == "daphnet" or table["harnas-s"]["validation_f1"] > floor, name
    curves = [record.history for record in read_records(tmp_path / "out") if record.params]
    assert [curve[-1].loss < curve[0].loss for curve in curves] == [True] * len(sources)


def test_deepsense_tracks_a_vehicle_better_than_double_integration():
    printed = execute(
        [sys.executable, ROOT / "examples" / "track_a_vehicle.py"], timeout=900
    ).stdout
    learnt, integrated = map(int, re.findall(r"(\d+) m off", printed))
    assert learnt < integrated / 2


def test_minirocket_is_scored_like_the_rest(tmp_path):
    pytest.importorskip("aeon")
    options = ["--dataset", "watch", "--step", 500, "--models", "minirocket", "--out", tmp_path]
    row = rows("compare", *options)["minirocket"]
    assert row["weighted_f1"] > 0.6 and row["params"] == 7 * 9997 and "model_file" not in row


def test_every_baseline_beats_the_floor_on_partial_unimib_shar(real_data, tmp_path):
    source = real_data / "unimib-shar-4-subjects.zip"
    table = rows(
        "compare",
        "--dataset",
        "unimib-shar",
        "--source",
        source,
        "--quick",
        "--out",
        tmp_path,
        timeout=3600,
    )
    assert all(row["partial"] for row in table.values())
    assert (
        min(table[name]["validation_f1"] for name in BASELINES) > table["majority"]["validation_f1"]
    )


def test_opportunity_at_its_real_size(cache, server, tmp_path):
    server.files["a.zip"] = archives.opportunity_at_real_size()
    source = ["--source", server.url("a.zip")]
    facts = json.loads(run("datasets", "opportunity", *source, "--format", "json").stdout)
    assert (facts["rows"], len(facts["caveats"])) == (869_387, 1)
    options = ["--models", "cnn-lstm-attention", "--quick", "--out", tmp_path]
    row = rows("compare", "--dataset", "opportunity", *source, *options)["cnn-lstm-attention"]
    assert row["test_windows"] == facts["windows"]["test"] and row["validation_f1"] > 0.5


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_installed_it_runs_elsewhere_beside_another_datasets(route, tmp_path, monkeypatch):
    pip, site, elsewhere = [sys.executable, "-m", "pip"], tmp_path / "site", tmp_path / "elsewhere"
    requirement = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        subprocess.run(["git", "clone", "-q", ROOT, tmp_path / "clone"], check=True)
        execute([*pip, "wheel", "--no-deps", "-w", tmp_path, tmp_path / "clone"])
        (requirement,) = tmp_path.glob("*.whl")
        tops = {name.split("/")[0] for name in zipfile.ZipFile(requirement).namelist()}
        assert {top for top in tops if not top.endswith(".dist-info")} == {"zoo"}
    archives.unpacked({"datasets/__init__.py": b"OWNER = 'someone else'"}, site)
    execute([*pip, "install", "--no-deps", "--target", site, requirement])
    elsewhere.mkdir()
    monkeypatch.setenv("PYTHONPATH", str(site))
    code = "import datasets, zoo.datasets; print(datasets.OWNER, zoo.datasets.__file__)"
    assert execute([sys.executable, "-c", code], cwd=elsewhere).stdout.startswith(
        f"someone else {site}"
    )
    options = ["--dataset", "watch", "--models", "dilated-sru", "--width", 0.05, "--epochs", 1]
    assert set(rows("compare", *options, cwd=elsewhere)) == {"dilated-sru", "majority"}


def test_the_papers_space_is_searched_and_its_pick_transfers(real_data, tmp_path):
    data = ["--dataset", "watch", "--window", 12, "--step", 400]
    search = ["--space", "harnas", "--objectives", "error,flops,mac", "--nodes", 2]
    size = ["--population", 2, "--generations", 2, "--epochs", 1, "--max-flops", 10_000_000]
    table = rows("search", *data, *search, *size, "--out", tmp_path, timeout=1200)
    found = [row for row in table.values() if row["params"]]
    pick = max(found, key=lambda row: row["validation_f1"])
    data = ["--dataset", "unimib-shar", "--source", real_data / "unimib-shar-4-subjects.zip"]
    options = ["--models", pick["architecture_file"], "--width", 0.25, "--epochs", 4]
    moved = rows("compare", *data, *options, "--out", tmp_path, timeout=1200)
    assert moved[pick["model"]]["validation_f1"] > moved["majority"]["validation_f1"]


@pytest.mark.parametrize(
    ("board", "plans", "option", "file"),
    [
        ("uci-har", 3, "--source", "uci-har.zip"),
        ("hapt", 2, "--source", "hapt.zip"),
        ("watch", 3, None, None),
        ("unimib-shar", 2, "--source", "unimib-shar-4-subjects.zip"),
        ("daphnet", 2, "--source", "daphnet-7-runs.zip"),
        ("wrist", 2, "--dataset", "opportunity-locomotion-wrist.csv.gz"),
        ("radar", 3, "--dataset", "glasgow-radar-maps.npz"),
    ],
)
def test_the_retraining_script_has_all_its_records(
    board, plans, option, file, real_data, monkeypatch
):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    data = [option, real_data / file] if file else []
    told = execute(["sh", ROOT / "results" / "retrain.sh", board, *data, "--dry-run"]).stderr
    assert re.findall(r"(\w+) to train", told) == ["Nothing"] * plans
