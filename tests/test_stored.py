"""What earlier releases stored still opens. `stored/` holds files that they wrote, on `watch`."""

import shutil

import pytest
from commands import TESTS, rows, run
from zoo.datasets import load
from zoo.search.journal import Journal

import zoo
from zoo.scoring import confusion_matrix
from zoo.storage.checkpoints import Checkpoint
from zoo.storage.records import read_records

FORMAT_1, FORMAT_2 = (TESTS / "stored" / f"format-{number}" for number in (1, 2))
ARCHITECTURE = FORMAT_1 / "watch" / "compact-2b8c5234.json"
SEARCH = ["--dataset", "watch", "--window", 16, "--step", 200, "--population", 2, "--epochs", 1]
SEARCH += ["--max-params", 1000]


@pytest.fixture(scope="module", params=[FORMAT_1, FORMAT_2], ids=lambda folder: folder.name)
def record(request):
    return next(record for record in read_records(request.param) if record.params)


def test_a_model_gives_the_confusions_of_its_record(record):
    model = zoo.load_model(record.model_file)
    test = load("watch", **model.info.options).split().test
    found = confusion_matrix(test.y, model(test.x).numpy().argmax(axis=1), 7)
    assert (found == record.counts.sum(axis=0)).all()
    assert load("watch", **record.options).split().fingerprint == record.split


def test_an_architecture_builds_the_same_network(record):
    assert zoo.create_model(ARCHITECTURE, (16, 6), 7).count_params() == record.params


def test_an_exported_model_agrees_with_its_original():
    (original,) = FORMAT_2.rglob("*.keras")
    windows = load("watch", window=16, step=200).split().test.x
    labels = zoo.label_recording(FORMAT_2 / "watch" / "exported.tflite", (windows,)).label
    model = zoo.load_model(original)
    assert list(labels) == [model.info.classes[n] for n in model(windows).numpy().argmax(axis=1)]


@pytest.mark.slow
def test_a_comparison_goes_on_from_its_checkpoint(tmp_path):
    shutil.copytree(FORMAT_2, tmp_path, dirs_exist_ok=True)
    (path,) = tmp_path.rglob("*.checkpoint.npz")
    state = Checkpoint.read(path)
    state.seconds = 1000  # which only a job that goes on from it can show
    state.write(path)
    options = ["--models", ARCHITECTURE, "--epochs", 3, "--seeds", 2, "--out", tmp_path]
    done = run("compare", *SEARCH[:6], *options)
    assert state.step and "1 to train, 1 already recorded" in done.stderr and not path.exists()
    assert max(record.train_seconds for record in read_records(tmp_path)) > 1000


@pytest.mark.slow
def test_a_model_exports_and_a_record_reruns(record, tmp_path):
    report = rows("export", record.model_file, "--to", tmp_path / "m.tflite", "--int8")
    assert report["Keras"]["validation_f1"] == pytest.approx(record.validation_f1)
    assert zoo.rerun(record.path).architecture == record.architecture


@pytest.mark.slow
def test_a_search_goes_on_and_reuses_its_records(tmp_path):
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    (path,) = tmp_path.rglob("*.search.json")
    before = Journal.read(path).candidates
    assert "[1/" not in run("search", *SEARCH, "--generations", 1, "--out", tmp_path).stderr
    run("search", *SEARCH, "--generations", 2, "--out", tmp_path)
    after = Journal.read(path).candidates
    assert len(after) == 4 and [c.scores for c in after[:2]] == [c.scores for c in before]
