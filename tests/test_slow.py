"""Long checks, which `tox -e slow` runs. Timings are in `benchmarks/`."""

import json
import subprocess
import sys
import zipfile

import archives
import pytest
from commands import ROOT, execute, rows, run

from zoo.models.registry import BASELINES

pytestmark = pytest.mark.slow


def test_every_baseline_learns_uci_har_quickly(real_data, tmp_path):
    options = ["--dataset", "uci-har", "--source", real_data / "uci-har.zip", "--quick"]
    table = rows("compare", *options, "--out", tmp_path, timeout=3600)
    assert {row["test_windows"] for row in table.values()} == {2947}
    assert min(table[name]["validation_f1"] for name in BASELINES) >= 0.88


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
    search = [
        "--space",
        "harnas",
        "--objectives",
        "error,flops,mac",
        "--population",
        3,
        "--generations",
        2,
    ]
    data = ["--dataset", "watch", "--window", 12, "--step", 400]
    table = rows("search", *data, *search, "--epochs", 1, "--out", tmp_path, timeout=3600)
    pick = max(
        (row for row in table.values() if row["params"]), key=lambda row: row["validation_f1"]
    )
    data = ["--dataset", "unimib-shar", "--source", real_data / "unimib-shar-4-subjects.zip"]
    options = [
        "--models",
        pick["architecture_file"],
        "--width",
        0.25,
        "--epochs",
        4,
        "--out",
        tmp_path,
    ]
    moved = rows("compare", *data, *options, timeout=3600)
    assert moved[pick["model"]]["validation_f1"] > moved["majority"]["validation_f1"]
