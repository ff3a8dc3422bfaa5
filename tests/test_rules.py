"""The nine rules of evaluation, as docs/datasets.md lists them."""

import json
import re
import shutil
from dataclasses import replace

import archives
import numpy as np
import pytest
from archives import BODY_COLUMNS, RUNS, dat, member, opportunity_table, unpacked
from commands import TINY, rows, run
from sklearn import metrics
from zoo.datasets import UserError, list_datasets, load
from zoo.datasets.catalog import find

import zoo
from zoo.jobs import workers
from zoo.jobs.job import Design, Job
from zoo.recipes import COMMON
from zoo.reports.tables import build_tables
from zoo.scoring import confusion_matrix, scores
from zoo.storage.records import read_record, read_records
from zoo.training import tasks

PROTOCOLS = [(name, protocol) for name in list_datasets() for protocol in find(name).protocols]


@pytest.fixture(scope="module")
def sources(opportunity_zip, tmp_path_factory):
    return {
        "watch": None,
        "opportunity": opportunity_zip,
        "opportunity-locomotion": opportunity_zip,
        "uci-har": unpacked(archives.uci_har(), tmp_path_factory.mktemp("uci")),
        "unimib-shar": unpacked(archives.unimib_shar(), tmp_path_factory.mktemp("unimib")),
        **{
            name: unpacked(
                getattr(archives, name.replace("-", "_"))(), tmp_path_factory.mktemp(name)
            )
            for name in ("hapt", "daphnet", "pamap2", "hhar", "glasgow-radar")
        },
    }


def job_on(split, **changes):
    design = Design(TINY, 0.25)
    job = Job(design, tasks.inspect(design, split), split, 0, replace(COMMON, epochs=4))
    return replace(job, **changes)


def trained(split, path):
    outcome = tasks.train(job_on(split))
    path.write_bytes(outcome.model)
    return outcome, zoo.load_model(path)


def with_changed_test_runs(files, change, folder):
    """Opportunity, with `change` applied to the table of each test recording."""
    changed = {}
    for name in ("S2-ADL4", "S2-ADL5", "S3-ADL4", "S3-ADL5"):
        change(table := opportunity_table(name))
        changed[member(name)] = dat(table)
    return load("opportunity", source=unpacked(files | changed, folder)).split()


@pytest.mark.parametrize(("name", "protocol"), PROTOCOLS)
def test_1_no_sample_lies_in_two_parts_and_no_window_spans_recordings(sources, name, protocol):
    dataset = load(name, source=sources[name], protocol=protocol)
    ends = np.cumsum(dataset.corpus.lengths)
    for split in dataset.splits():
        uses = np.zeros(ends[-1], int)
        for part in split.parts.values():
            uses[np.unique(part.starts[:, None] + np.arange(part.length))] += 1
            first, last = (
                np.searchsorted(ends, part.starts + k, "right") for k in (0, part.length - 1)
            )
            assert np.array_equal(first, last)
        assert uses.max() == 1


@pytest.mark.parametrize("jump", [67, 5000, -33, -2000])
def test_1_no_window_spans_a_jump_in_time(opportunity_files, tmp_path, jump):
    def interrupt(table):
        table[:, 1] = np.arange(len(table)) >= 97
        table[97:, 0] += jump

    sides = with_changed_test_runs(opportunity_files, interrupt, tmp_path).test.x[:, :, 0]
    assert set(sides.mean(axis=1)) == {0, 1}


@pytest.mark.parametrize(("name", "protocol"), PROTOCOLS)
def test_2_subjects_are_held_out_or_the_table_says_otherwise(sources, name, protocol):
    for split in load(name, source=sources[name], protocol=protocol).splits():
        groups = [set(part.subjects) for part in split.parts.values()]
        shared = sum(map(len, groups)) > len(set.union(*groups))
        may_share = protocol in ("harnas", "ordonez", "recordings") or "random" in protocol
        assert may_share or not shared
        assert may_share == any(
            re.search("share|not subject-indep", c) for c in split.setting.caveats
        )


def test_3_scaling_comes_from_training_data_and_lives_in_the_model(opportunity_files, tmp_path):
    def inflate(table):
        table[:, 1:134] *= 50

    split = with_changed_test_runs(opportunity_files, inflate, tmp_path / "data")
    held_out = [f"S{subject}-ADL{run}" for subject in "23" for run in "345"]
    train = np.concatenate(
        [opportunity_table(r)[:, BODY_COLUMNS] for r in RUNS if r not in held_out]
    )
    outcome, model = trained(split, tmp_path / "model.keras")
    standardised = (split.test.x - train.mean(axis=0)) / train.std(axis=0)
    assert np.allclose(model.get_layer("scaling")(split.test.x), standardised, atol=1e-3)
    assert np.array_equal(np.argmax(model(split.test.x), axis=1), outcome.predictions)


def test_4_scrambling_test_data_changes_no_choice(opportunity_files, opportunity_zip, tmp_path):
    def scramble(table):
        table[:, 249] = np.random.default_rng(0).choice(archives.GESTURE_CODES, len(table))
        table[:, 1:134] = table[::-1, 1:134] + 500

    honest = load("opportunity", source=opportunity_zip).split()
    scrambled = with_changed_test_runs(opportunity_files, scramble, tmp_path / "data")
    assert not np.array_equal(honest.test.y, scrambled.test.y)
    first, first_model = trained(honest, tmp_path / "first.keras")
    second, second_model = trained(scrambled, tmp_path / "second.keras")
    assert (first.history, first.validation_f1) == (second.history, second.validation_f1)
    assert np.array_equal(first_model(honest.test.x), second_model(honest.test.x))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(20))
def test_5_scores_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    true, predicted = rng.integers(0, 8, (2, rng.integers(1, 40)))  # some classes never occur
    assert scores(confusion_matrix(true, predicted, 10)) == pytest.approx(
        (
            metrics.f1_score(true, predicted, average="weighted"),
            metrics.f1_score(true, predicted, average="macro"),
            metrics.accuracy_score(true, predicted),
        )
    )


def test_5_every_test_window_is_scored_beside_a_majority_row(finished):
    out, _, table = finished
    split = load("watch", window=20, step=100).split()
    assert len(split.test) % COMMON.batch_size
    assert {row["test_windows"] for row in table.values()} == {len(split.test)}
    for record in read_records(out):
        predicted = np.full(len(split.test), np.bincount(split.train.y).argmax())
        if record.model != "majority":
            predicted = np.argmax(zoo.load_model(record.model_file)(split.test.x), axis=1)
        for average in ("weighted", "macro"):
            expected = metrics.f1_score(split.test.y, predicted, average=average)
            assert getattr(record.scores, f"{average}_f1") == pytest.approx(expected)
    assert table["majority"]["macro_f1"] < table[TINY]["macro_f1"]


@pytest.mark.parametrize("name", ["opportunity", "opportunity-locomotion"])
def test_6_labels_never_reach_the_inputs(opportunity_zip, tmp_path, name):
    files = {}
    for recording in RUNS:
        table = opportunity_table(recording)
        table[:, 243:] = [5, 101, 201, 301, 401, 501, 405506]
        files[member(recording)] = dat(table)
    original, relabelled = (
        load(name, source=s).split() for s in (opportunity_zip, unpacked(files, tmp_path))
    )
    assert not np.array_equal(original.train.y, relabelled.train.y)
    assert np.array_equal(original.train.x, relabelled.train.x)


def test_7_tables_never_mix_and_a_row_that_differs_says_so(finished):
    records = list(read_records(finished[0]))
    assert len({record.recipe for record in records if record.params}) == 1
    record = next(record for record in records if record.model == TINY)
    for change in ({"protocol": "loso"}, {"version": "other"}, {"step": 7}, {"folds": 2}):
        other = replace(record, setting=replace(record.setting, **change))
        assert sorted(len(table.rows) for table in build_tables([*records, other])) == [1, 3]
    for change in ({"recipe": COMMON}, {"dtype": "float64"}, {"architecture": "edited"}):
        (table,) = build_tables([*records, replace(record, **change)])
        own = [row for row in table.rows if row.model == TINY]
        assert sorted(row.runs for row in own) == [1, 2]
        assert own[0].recipe != own[1].recipe
    assert finished[2][TINY]["recipe"] == "common, 3 epochs"


def test_8_a_job_repeats_in_a_fresh_process_whatever_ran_before_it(finished, tmp_path):
    out, options, _ = finished
    shutil.copytree(out, tmp_path, dirs_exist_ok=True)
    originals = [r for r in read_records(out) if (r.model, r.seed) == ("cnn-lstm-attention", 1)]
    (tmp_path / originals[0].path.relative_to(out)).unlink()
    run("compare", *options, "--out", tmp_path, "--jobs", 1)
    again = read_record(tmp_path / originals[0].path.relative_to(out))
    assert replace(again, train_seconds=0, latency_ms=0) == replace(
        originals[0], train_seconds=0, latency_ms=0
    )


def test_8_threads_depend_on_the_whole_plan_alone(monkeypatch):
    monkeypatch.setattr(workers.loky, "cpu_count", lambda: 8)
    assert [workers.threads_per_job(jobs) for jobs in (1, 3, 7, 8, 100)] == [8, 2, 1, 1, 1]


def test_9_a_record_is_enough_to_rerun_it(finished):
    record = next(r for r in read_records(finished[0]) if (r.model, r.seed) == (TINY, 1))
    stored = json.loads(record.path.read_text())
    assert (stored["format"], list(stored["confusions"])) == (2, ["3", "9"])
    with pytest.raises(UserError, match="If you trust it"):
        zoo.rerun(record.path)
    again = zoo.rerun(record.path, model=TINY)
    assert replace(again, train_seconds=0, latency_ms=0) == replace(
        record, train_seconds=0, latency_ms=0
    )


def test_9_any_change_to_a_job_gives_it_another_record(tmp_path):
    dataset = load("watch", folds=2)
    job = job_on(dataset.split())
    changed = [
        replace(job, seed=1),
        replace(job, recipe=replace(job.recipe, learning_rate=1e-3)),
        replace(job, split=dataset.split(1)),
        replace(job, split=load("watch", folds=2, step=49).split()),
        replace(job, split=replace(job.split, setting=replace(dataset.setting, version="other"))),
        replace(job, design=replace(job.design, dtype="float64")),
    ]
    assert len({each.record_path(tmp_path) for each in [job, *changed]}) == 1 + len(changed)
    assert job_on(dataset.split()).record_path(tmp_path) == job.record_path(tmp_path)


def test_9_editing_a_model_retrains_it(tmp_path):
    source = """
from keras import layers
def build(windows):
    return layers.GlobalAveragePooling1D()(layers.Dense(4, activation="{}")(windows))
"""
    options = [
        "--dataset",
        "watch",
        "--window",
        12,
        "--step",
        500,
        "--epochs",
        1,
        "--models",
        "mine:build",
    ]
    for activation in ("relu", "softsign"):
        (tmp_path / "mine.py").write_text(source.format(activation))
        assert rows("compare", *options, cwd=tmp_path)["mine:build"]["runs"] == 1
    assert len([record for record in read_records(tmp_path / "runs") if record.params]) == 2
