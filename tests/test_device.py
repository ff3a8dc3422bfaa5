"""From a user's file to a trained model, an exported one, and a labelled recording."""

import io
import json
import shutil
import zipfile

import exports
import keras
import numpy as np
import pandas as pd
import pytest
from commands import python, refusal, rows, run
from zoo.datasets import UserError, load

import zoo
from zoo.device.convert import to_litert
from zoo.device.lite import LiteModel
from zoo.models.network import assemble
from zoo.models.registry import resolve

ODD = "=1+1 <b>$x$"
TABLE = exports.table(subjects=4, seconds=30, labels=("walk", ODD, "sit"))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A folder with a table, a model that was trained on it, and that model exported."""
    folder = tmp_path_factory.mktemp("own")
    TABLE.rename(columns={"label": "doing"}).to_csv(folder / "study.csv", index=False)
    options = ["--label-column", "doing", "--models", "harnas-s", "--epochs", 60, "--out", folder]
    row = rows("compare", "--dataset", folder / "study.csv", *options)["harnas-s"]
    assert row["weighted_f1"] > 0.9
    shutil.copy(row["model_file"], folder / "m.keras")
    report = rows("export", folder / "m.keras", "--to", folder / "m.tflite", "--int8")
    return folder, row, report


def labelled(*arguments):
    done = run("predict", *arguments)
    return pd.read_csv(io.StringIO(done.stdout)), done.stderr


def test_an_export_is_measured_beside_its_model(trained):
    folder, row, report = trained
    lite = report["LiteRT int8"]
    assert report["Keras"]["validation_f1"] == pytest.approx(row["validation_f1"])
    assert lite["validation_f1"] > 0.9 and lite["latency_ms"] > 0
    assert lite["bytes"] == (folder / "m.tflite").stat().st_size
    assert "QUANTIZE" in lite["ops"]
    about = json.loads((folder / "m.tflite.json").read_text())
    assert (about["rate_hz"], about["window"], about["classes"]) == (50, 100, [ODD, "sit", "walk"])
    assert str(folder) not in json.dumps(about)


def test_predict_scores_a_file_as_training_did(trained, tmp_path):
    folder, row, _ = trained
    (subject,) = set(load(TABLE).split().test.subjects)
    part = TABLE[TABLE.subject == subject].rename(columns={"label": "doing"})
    part.to_csv(tmp_path / "new.csv", index=False)
    table, notes = labelled(folder / "m.keras", tmp_path / "new.csv", "--plot", tmp_path / "t.svg")
    assert list(table) == ["start", "end", "label", "confidence", "true_label"]
    assert (table.start.tolist(), table.end[0]) == (list(range(29)), 2)
    assert set(table.label) == {"walk", "sit", f"'{ODD}"}
    assert f"weighted F1 {row['weighted_f1']:.3f}" in notes
    assert "&lt;b&gt;$x$" in (tmp_path / "t.svg").read_text()


def test_channels_are_matched_by_name_and_resampled(trained):
    model, rows_ = trained[0] / "m.tflite", TABLE[TABLE.subject == "S1"].drop(columns="label")
    expected = zoo.label_recording(model, rows_)
    shuffled = rows_.assign(pulse=60.5).iloc[:, ::-1].rename(columns=str.upper)
    assert zoo.label_recording(model, shuffled).equals(expected)
    at = np.arange(0, 29.99, 0.005)
    fast = pd.DataFrame({c: np.interp(at, rows_.time, rows_[c]) for c in rows_.filter(like="acc")})
    for found in (
        zoo.label_recording(model, fast.assign(ms=1000 * at)),
        zoo.label_recording(model, fast, rate=200),
    ):
        assert found.start.equals(expected.start) and (found.label == expected.label).mean() > 0.9
    with pytest.raises(UserError, match=r"no channel 'acc_y'"):
        zoo.label_recording(model, rows_.drop(columns="acc_y"))
    with pytest.raises(UserError, match="window of 100"):
        zoo.label_recording(model, rows_[:60])


def test_windows_keep_the_files_clock_across_a_gap(trained):
    rows_ = TABLE[(TABLE.subject == "S1") & ~TABLE.time.between(3, 20.49)]
    table = zoo.label_recording(trained[0] / "m.tflite", rows_.assign(time=rows_.time + 7))
    assert table.start[:4].tolist() == [7, 8, 27.5, 28.5]


def test_an_exported_model_runs_without_tensorflow(trained):
    folder = trained[0]
    code = f"""
import sys, zoo
table = zoo.label_recording(r"{folder}/m.tflite", r"{folder}/study.csv")
print(table.attrs["scores"]["weighted_f1"] > 0.9, set(["tensorflow", "keras"]) & set(sys.modules))
"""
    assert python(code).split() == ["True", "set()"]


def test_a_record_of_own_data_is_enough_to_rerun_it(trained):
    folder, row, _ = trained
    record = next(folder.rglob("majority*.run.json"))
    assert str(folder) not in record.read_text()
    assert zoo.rerun(record, source=folder / "study.csv").setting.version == row["data_version"]


def test_mistakes_with_model_files(trained, tmp_path):
    folder, data = trained[0], trained[0] / "study.csv"
    (tmp_path / "m.tflite").write_bytes((folder / "m.tflite").read_bytes()[:-9])
    assert "m.tflite.json is missing" in refusal("predict", tmp_path / "m.tflite", data)
    shutil.copy(folder / "m.tflite.json", tmp_path)
    assert "damaged" in refusal("predict", tmp_path / "m.tflite", data)
    assert "overwrite" in refusal("predict", folder / "m.tflite", data, "--to", data)
    export = ("export", folder / "m.keras", "--to")
    assert ".tflite" in refusal(*export, folder / "m.keras")
    assert "differ in channels" in refusal(*export, tmp_path / "a.tflite", "--dataset", "watch")


def test_a_model_exports_in_float_without_its_data(trained, tmp_path):
    with (
        zipfile.ZipFile(trained[0] / "m.keras") as old,
        zipfile.ZipFile(tmp_path / "m.keras", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'study.csv"}', b'moved.csv"}'))
    export = ("export", tmp_path / "m.keras", "--to", tmp_path / "m.tflite")
    assert "Pass --dataset" in refusal(*export, "--int8")
    lite = rows(*export)["LiteRT float32"]
    assert lite["validation_f1"] is None and lite["largest_difference"] < 1e-4


def test_a_converter_crash_is_a_clear_error(trained, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "sys.addaudithook(lambda event, args: event == 'import' "
        "and args[0] == 'zoo.device.convert' and os.kill(os.getpid(), 11))"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    message = refusal("export", trained[0] / "m.keras", "--to", tmp_path / "m.tflite")
    assert "converter failed" in message and not (tmp_path / "m.tflite").exists()


@pytest.mark.parametrize("name", zoo.list_models())
def test_every_model_exports_to_built_in_ops_and_agrees_with_keras(name):
    keras.utils.set_random_seed(0)
    x = np.random.default_rng(0).normal(3, 2, (8, 26, 3)).astype(np.float32)
    model = assemble(resolve(name), (26, 3), 4, 0.2, (np.full(3, 3.0), np.full(3, 4.0)))
    for weight in model.trainable_weights:  # some start at zero, which would hide a branch
        weight.assign_add(keras.random.normal(weight.shape, stddev=0.1))
    lite = LiteModel(to_litert(model))
    assert not any(op.startswith(("Flex", "CUSTOM")) for op in lite.operation_counts())
    assert np.abs(lite(x) - model(x)).max() < 1e-4


def test_int8_keeps_faint_signals_by_standardising_in_float():
    """Windows a thousand times fainter than the rest would otherwise all round to the same."""
    keras.utils.set_random_seed(0)
    x = np.random.default_rng(0).normal(size=(64, 16, 2)).astype(np.float32)
    x[::2] *= 0.003
    windows = keras.Input((16, 2))
    shapes, _ = zoo.models.standardise.StandardiseWindow()(windows)
    model = keras.Model(windows, keras.layers.LSTM(4)(shapes))
    assert np.abs(LiteModel(to_litert(model, x))(x) - model(x)).max() < 0.05
