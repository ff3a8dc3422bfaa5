"""`python -m zoo.compare` and `zoo.run_comparison`, end to end."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from commands import ROOT, python, refusal, rows, run
from exports import CLEAN, saved
from zoo.datasets import load

import zoo
from zoo.jobs import references, workers
from zoo.jobs.schedule import finish_time, start_order
from zoo.storage.records import read_records

SMALL = ["--dataset", "watch", "--window", 12, "--step", 500]


def test_rows_hold_the_promised_fields_and_a_usable_model(finished):
    row = finished[2]["cnn-lstm-attention"]
    assert (row["dataset"], row["width"], row["runs"]) == ("watch", 0.25, 2)
    assert 0.3 < row["weighted_f1"] <= 1 and 0.3 < row["macro_f1"] <= 1
    assert row["weighted_f1_sd"] > 0 and row["flops"] > 0 and row["train_seconds"] > 0
    assert "-f0-s0-" in row["model_file"] and "model_file" not in finished[2]["majority"]
    model = zoo.load_model(row["model_file"])
    fresh = zoo.create_model("cnn-lstm-attention", (20, 6), 7, width=0.25)
    assert row["params"] == model.count_params() == fresh.count_params()
    assert (model.info.classes[0], model.info.channels[0], model.info.rate_hz) == ("PEN", "ax", 50)


def test_a_record_names_the_version_of_the_code_that_ran(finished):
    versions = {record.software["keras-har-zoo"] for record in read_records(finished[0])}
    assert versions == {zoo.__version__}
    assert f"# Changelog\n\n## {zoo.__version__}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")


def test_a_second_run_trains_only_what_is_missing_or_damaged(finished, tmp_path):
    shutil.copytree(finished[0], tmp_path, dirs_exist_ok=True)
    damaged, *kept = (record.path for record in read_records(tmp_path) if record.params)
    damaged.write_bytes(damaged.read_bytes()[:100])
    times = [path.stat().st_mtime_ns for path in kept]
    done = run("compare", *finished[1], "--seeds", 3, "--out", tmp_path, "--format", "json")
    assert "3 to train, 3 already recorded" in done.stderr and damaged.name in done.stderr
    assert [path.stat().st_mtime_ns for path in kept] == times
    assert {row["runs"] for row in json.loads(done.stdout)} == {3}


def test_opportunity_from_a_server_with_a_quiet_terminal(opportunity_zip, server, tmp_path):
    server.files["a.zip"] = opportunity_zip.read_bytes()
    options = [
        "--dataset",
        "opportunity",
        "--source",
        server.url("a.zip"),
        "--quick",
        "--epochs",
        1,
    ]
    done = run("compare", *options, "--width", 0.05, "--out", tmp_path)
    title, _, _, _, *lines, _, _ = done.stdout.splitlines()
    assert "partial" in title and "shares subjects" in title
    assert len(lines) == 10 and sum("common, quick" in line for line in lines) == 9
    ours = ("Downloading", "opportunity (", "9 to train", "[")
    assert all(line.startswith(ours) or line.endswith(" left") for line in done.stderr.splitlines())


def test_a_dry_run_prints_the_plan_and_writes_nothing(tmp_path):
    done = run(
        "compare",
        "--dataset",
        "watch",
        "--seeds",
        50,
        "--dry-run",
        "--format",
        "json",
        cwd=tmp_path,
    )
    plan = json.loads(done.stdout)
    assert len(plan) == 450 and {job["width"] for job in plan} == {1}
    assert plan[0]["model"].startswith("harnas-") and plan[-1]["model"] == "lstm"
    assert "450 to train: about" in done.stderr and "--quick" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_python_api_with_a_builder_registered_in_a_script(tmp_path):
    code = """
import sys, zoo

@zoo.register("my net")
def build(windows, *, width):
    from keras import layers
    return layers.GlobalMaxPooling1D()(layers.Conv1D(round(8 * width), 3)(windows))

data = {"window": 12, "step": 500, "folds": 2}
frame = zoo.run_comparison("watch", models=["my net"], width=[1, 2], epochs=1, **data)
assert "tensorflow" not in sys.modules
print(frame.sort_values("params")[["model", "params", "runs"]].values.tolist())
"""
    expected = [["majority", 0, 2], ["my net", 215, 2], ["my net", 423, 2]]
    assert python(code, cwd=tmp_path) == f"{expected}\n"


def test_paper_recipes_are_each_models_own(tmp_path):
    options = [
        "--models",
        "cnn1d,cnn-lstm-attention",
        "--recipe",
        "paper",
        "--epochs",
        1,
        "--width",
        0.1,
    ]
    assert (
        rows("compare", *SMALL, *options, "--out", tmp_path)["cnn1d"]["recipe"] == "paper, 1 epoch"
    )
    recipes = {
        r.model: (r.recipe.optimizer, r.recipe.batch_size)
        for r in read_records(tmp_path)
        if r.params
    }
    assert recipes == {"cnn1d": ("adadelta", 100), "cnn-lstm-attention": ("adam", 16)}


@pytest.mark.parametrize("dtype", ["float64", "mixed_bfloat16", "mixed_float16"])
def test_dtype_picks_the_float_policy(tmp_path, dtype):
    options = [
        "--models",
        "cnn-lstm-attention,dilated-sru",
        "--width",
        0.1,
        "--epochs",
        1,
        "--dtype",
        dtype,
    ]
    row = rows("compare", *SMALL, *options, "--jobs", 1, "--out", tmp_path)["dilated-sru"]
    model = zoo.load_model(row["model_file"])
    assert dtype in row["recipe"] and model.get_layer("sru").dtype_policy.name == dtype
    assert np.isfinite(model(np.ones((1, 12, 6), "float32"))).all()


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        (["--dataset", "oportunity"], "opportunity, opportunity-locomotion, pamap2"),
        (["--dataset", "watch", "--models", "lstn"], "hybrid, local-error-cnn"),
        (["--dataset", "watch", "--models", "absent:build"], "no module 'absent'"),
        (["--dataset", "watch", "--width", "0,25"], "such as 1,0.25"),
        (["--dataset", "watch", "--seeds", "0"], "--seeds must be"),
        (["--dataset", "watch", "--format", "html"], "markdown"),
        (["--dataset", "watch", "--out", __file__], "test_compare.py"),
        (["--dataset", "uci-har", "--window", "64"], "comes as windows of 128"),
        ([], "--dataset"),
    ],
)
def test_mistakes_get_a_short_answer(options, cure):
    assert cure in refusal("compare", *options)


def test_names_help_and_tables_load_nothing_heavy():
    code = """
import sys, zoo, zoo.compare, zoo.leaderboard, zoo.datasets
zoo.list_models(), zoo.datasets.load("watch").split()
print({"tensorflow", "keras", "pandas", "matplotlib", "scipy"} & set(sys.modules))
"""
    assert python(code) == "set()\n"


def test_cheap_jobs_go_first_unless_a_long_one_would_run_alone():
    assert start_order([5, 1, 3], workers=1) == [1, 2, 0]
    assert start_order([10, 11, 12, 13], workers=2) == [0, 1, 2, 3]
    seconds = [1, 2, 10, 11, 20]
    order = start_order(seconds, workers=2)
    assert order == [0, 1, 2, 4, 3]
    assert finish_time([seconds[job] for job in order], 2) == 22  # 31 if cheapest first


def test_a_reference_row_is_not_charged_for_waiting(monkeypatch):
    processor_clock = SimpleNamespace(process_time=iter([5.0, 7.5]).__next__)
    monkeypatch.setattr(references, "time", processor_clock)
    job = references.reference_job("majority", load("watch").split(), seed=0)
    assert references.fit(job).seconds == 2.5


def test_each_gpu_gets_one_worker_with_memory_growth(monkeypatch):
    monkeypatch.setattr(workers, "usable_gpus", lambda: ["2", "5", "7"])
    with workers.Workers.for_plan(10, threads=1, limit=None) as pool:
        assert [env["CUDA_VISIBLE_DEVICES"] for env in pool._environments] == ["2", "5", "7"]
        assert all(env["TF_FORCE_GPU_ALLOW_GROWTH"] == "true" for env in pool._environments)


def test_a_caveat_stands_beside_the_scores_and_reruns(tmp_path):
    path = saved(tmp_path, CLEAN, "a.csv")
    data = ["--dataset", path, "--caveat", " derived:\nby <hand>"]
    printed = run("compare", *data, "--models", "majority", "--out", tmp_path / "runs").stdout
    assert printed.startswith("a.csv (derived: by <hand>): protocol subjects")
    (record,) = read_records(tmp_path / "runs")
    assert load(path, **record.options).setting == record.setting
    assert "up to 200" in refusal("datasets", "watch", "--caveat", "x" * 201)
