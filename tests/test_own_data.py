"""A user's own recordings, however they were saved."""

import bz2
import gzip
import json
import re
import zipfile
from functools import partial

import exports
import numpy as np
import pandas as pd
import pytest
from commands import refusal, run
from exports import CLEAN, TABLE, edited, saved
from zoo.datasets import UserError, load
from zoo.datasets.own import text


def assert_like_the_table(dataset):
    split = dataset.split()
    assert [name.lower() for name in split.setting.classes] == ["null", "sit", "walk"]
    assert (split.setting.rate_hz, split.input_shape, split.setting.step) == (50, (100, 3), 50)
    for part in split.parts.values():
        (subject,) = set(part.subjects)
        rows = TABLE[TABLE.subject == subject.upper()].filter(like="acc").to_numpy(np.float32)
        assert np.array_equal(part.x, [rows[start : start + 100] for start in range(0, 501, 50)])
        assert part.y.tolist() == [2, 2, 2, 0, 0, 0, 0, 0, 1, 1, 1]


def as_dates(style):
    start = pd.Timestamp("2024-02-01 10:00:00")
    return edited("time", lambda t: (start + pd.to_timedelta(t.round(3), "s")).dt.strftime(style))


DIALECTS = {
    "clean": CLEAN,
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "spaces": re.sub(",", "  ", CLEAN),
    "decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "tabs and decimal commas": TABLE.to_csv(index=False, sep="\t", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": f"Übung März\n{CLEAN}".encode("cp1252"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\nS2,1.0,", "\n\n,,,,,\n  \nS2,1.0,") + ",,,,,\n\n",
    "title": f"Study 3, exported 2024\n\n{CLEAN}",
    "padded title": f"Study 3,,,,,\n,,,,,\n{CLEAN}",
    "units under the header": CLEAN.replace("\n", "\n,s,g,g,g,g\n", 1).replace(",s,g,", ",s,,", 1),
    "all quoted": TABLE.to_csv(index=False, quoting=1),
    "spaces after commas": CLEAN.replace(",", ", "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "index column": TABLE.to_csv(),
    "other names": CLEAN.replace("subject,time,label", "Participant ID,TIMESTAMP,Activity"),
    "untidy labels": edited("label", lambda s: s.mask(s.index % 3 == 0, " " + s.str.upper())),
    "wide letters": CLEAN.replace("walk", "\uff57alk", 3),
    "untidy subjects": edited("subject", lambda s: s.mask(s.index % 3 == 0, s.str.lower())),
    "milliseconds": edited("time", lambda t: (1000 * t).round().astype(int)),
    "epoch seconds": edited("time", lambda t: t + exports.EPOCH),
    "epoch nanoseconds": edited("time", lambda t: (1e9 * t).astype(int) + exports.EPOCH * 10**9),
    "whole seconds": edited("time", lambda t: t.astype(int) + exports.EPOCH),
    "iso dates": as_dates("%Y-%m-%dT%H:%M:%S.%fZ"),
    "day first": as_dates("%d.%m.%Y %H:%M:%S,%f"),
    "times of day": as_dates("%H:%M:%S.%f"),
    "newest first": TABLE[::-1],
    "subjects in turn": TABLE.sort_values("time", kind="stable"),
    "ids and codes": TABLE.assign(
        row=TABLE.index,
        sensor_id=7,
        note="ok",
        activity_id=TABLE.label.str.len() + (TABLE.label == "Null"),
        code=TABLE.label.map({"walk": 1, "sit": 5, "Null": 0}),
    ),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_gives_the_same_windows(tmp_path, dialect):
    assert_like_the_table(load(saved(tmp_path, DIALECTS[dialect])))


def test_blocks_join_up_and_keep_their_line_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 700)
    assert_like_the_table(load(saved(tmp_path, DIALECTS["empty rows"])))
    with pytest.raises(UserError, match="line 1256: 'x'"):
        load(saved(tmp_path, DIALECTS["empty rows"].replace("\nS3,1.0,", "\nS3,x,")))


def test_each_container_gives_the_same_windows(tmp_path):
    TABLE.astype({"label": "category"}).to_parquet(tmp_path / "a.parquet")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for subject, rows in TABLE.groupby("subject"):
            exports.save(tmp_path / "folder" / f"{subject}.csv", rows.drop(columns="subject"))
            archive.writestr(f"study/{subject}.csv", rows.to_csv())
    timed = TABLE.set_index(pd.to_datetime(TABLE.time, unit="s").rename(None)).drop(columns="time")
    for source in (
        saved(tmp_path, gzip.compress(CLEAN.encode()), "a.csv.gz"),
        saved(tmp_path, bz2.compress(CLEAN.encode()), "a.CSV.BZ2"),
        *(tmp_path / name for name in ("a.parquet", "a.zip", "folder/{subject}.csv")),
        TABLE,
        timed,
    ):
        assert_like_the_table(load(source))


def test_options_name_unusual_columns(tmp_path):
    path = saved(tmp_path, CLEAN.replace("subject,time,label", "who,when,what"))
    assert_like_the_table(load(path, subject_column="WHO", label_column="what", time_column="when"))
    path = saved(tmp_path, TABLE.to_csv(index=False, header=False))
    assert_like_the_table(load(path, columns="user,t,class,x,y,z"))
    assert load(TABLE, channels=["acc_z", "ACC X"]).split().train.x.shape[1:] == (100, 2)
    assert_like_the_table(load(TABLE.drop(columns="time"), rate=50))


@pytest.mark.parametrize(
    "app",
    [
        exports.sensor_logger,
        exports.phyphox,
        partial(exports.phyphox, separator="\t", decimal=","),
        partial(exports.phyphox, separator=";", decimal=","),
        exports.metawear,
        exports.wisdm,
        exports.from_pandas,
    ],
)
def test_each_apps_form_gives_the_right_channels_by_name(tmp_path, app):
    options, names, rate = app(tmp_path / "study")
    dataset = load(tmp_path / "study", **options)
    setting = dataset.setting
    assert sorted(setting.channels) == sorted(names)
    assert (setting.classes, setting.protocol) == (("sit", "walk"), "subjects")
    assert setting.rate_hz == rate
    x = np.concatenate([part.x for part in dataset.split().parts.values()])
    x = x[..., [setting.channels.index(name) for name in names]]
    assert len(x) >= 36
    # Each window starts at some phase, which all its channels must share.
    phases, seconds = np.linspace(0, 2, 400), np.arange(setting.window) / rate
    expected = exports.signal((phases[:, None] + seconds)[..., None], np.arange(len(names)))
    assert max(np.abs(expected - window).max(axis=(1, 2)).min() for window in x) < 0.025


@pytest.mark.parametrize("jump", [3, -3, -100])
def test_no_window_crosses_a_gap_or_a_reset(jump):
    rows = TABLE.assign(piece=1.5 * (TABLE.time >= 5.3))
    dataset = load(rows.assign(time=rows.time + jump * (rows.piece > 0)))
    marks = dataset.split().train.x[..., -1]
    assert set(marks[:, 0]) == {0, 1.5} and not np.ptp(marks, axis=1).any()


def test_irregular_and_faster_times_are_resampled_without_aliasing():
    at = exports.times(0, 200, 30, jitter=0.3)
    noise = np.sin(2 * np.pi * 40 * at)  # 10 Hz, if it were simply sampled at 50 Hz
    rows = pd.DataFrame({"t": at, "x": exports.signal(at, 0) + noise, "label": at // 15})
    samples = load(rows, rate=50).corpus.samples.array()[:, 0]
    expected = exports.signal(at[0] + np.arange(len(samples)) / 50, 0)
    assert len(samples) == 1500 and np.abs(samples - expected)[10:-10].mean() < 0.05


def test_a_public_data_set_is_resampled_too():
    whole, half = load("watch"), load("watch", rate=25)
    assert (half.setting.window, half.setting.step, half.setting.caveats) == (50, 25, ())
    a, b = (dataset.corpus.samples.array() for dataset in (whole, half))
    assert np.corrcoef(a[:1000:2, 0], b[:500, 0])[0, 1] > 0.99


def test_words_for_nothing_are_labels_and_an_empty_one_is_not(tmp_path):
    rows = exports.table(seconds=16, labels=("null", "None", "NA", ""))
    facts = load(saved(tmp_path, rows)).describe()
    assert facts["classes"] == ("NA", "None", "null")
    assert "12 windows are left out as unlabelled" in facts["notes"]


@pytest.mark.parametrize("seed", range(12))
def test_without_subjects_no_sample_is_shared_and_the_table_says_so(seed):
    rng = np.random.default_rng(seed)
    recordings, mixed = [1, 2, 3, 9][seed % 4], seed % 3
    lengths = rng.integers(1500, 2500, 3 * recordings)
    rows = pd.DataFrame({"label": np.repeat(np.arange(len(lengths)) % 3, lengths)})
    rows["session"] = np.repeat(np.arange(len(lengths)) // (3 if mixed else 1), lengths)
    dataset = load(rows.assign(x=rows.index + 0.5), rate=20, step=int(rng.integers(5, 40)))
    assert "not subject-independent" in dataset.setting.caveats[0]
    outer = dataset.split()
    assert all(set(part.y) == {0, 1, 2} for part in outer.parts.values())
    for split in (outer, *dataset.inner_splits(3)):
        used = [np.unique(part.x) for part in (split.train, split.validation, outer.test)]
        assert len(np.unique(np.concatenate(used))) == sum(map(len, used))
        assert min(map(len, used))
        assert recordings >= 3 or np.isclose(split.mean[0], used[0].mean(dtype=float), rtol=0.01)
    if recordings >= 3:
        held = [set(rows.session[p.x[:, 0, 0].astype(int)]) for p in outer.parts.values()]
        assert sum(map(len, held)) == len(set.union(*held))


def test_a_copied_file_is_read_once(tmp_path):
    options, *_ = exports.from_pandas(tmp_path)
    rows = load(tmp_path, **options).describe()["rows"]
    (tmp_path / "sit" / "dee_1.csv").write_bytes((tmp_path / "sit" / "bo_1.csv").read_bytes())
    facts = load(tmp_path, **options).describe()
    assert facts["rows"] == rows
    assert "sit/dee_1.csv is left out: it is a copy of sit/bo_1.csv" in facts["notes"]


def test_ready_windows(tmp_path):
    x = np.random.default_rng(0).integers(0, 255, (60, 8, 2), np.uint8)
    y, subject = np.arange(60) % 2, np.arange(60) // 12
    np.savez(tmp_path / "a.npz", X=x, y=np.array(["b", "a"])[y], subject=subject)
    for source in (tmp_path / "a.npz", (x, np.eye(2)[1 - y], subject)):
        test = load(source).split().test
        chosen = subject == test.subjects[0]
        assert np.array_equal(test.x, x[chosen]) and np.array_equal(test.y, 1 - y[chosen])
    assert load({"x": x, "y": y}).setting.protocol == "recordings"
    np.savez(tmp_path / "a.npz", x=x, y=np.array([print] * 60))
    with pytest.raises(UserError, match=r"a\.npz.*not objects"):
        load(tmp_path / "a.npz")


def test_the_subjects_can_be_the_classes():
    split = load("watch", target="subject").split()
    for part in split.parts.values():
        assert np.array_equal(np.array(split.setting.classes)[part.y], part.subjects.astype(str))
        assert len(set(part.y)) == 10


def test_the_command_shows_what_was_understood(tmp_path):
    path = saved(tmp_path, DIALECTS["ids and codes"])
    shown = run("datasets", path).stdout
    for line in ("1,800 at 50 Hz", "3: acc_x, acc_y, acc_z", "'code' is left out: it is the label"):
        assert line in shown
    facts = json.loads(run("datasets", path, "--format", "json").stdout)
    assert facts["windows"] == {"train": 11, "validation": 11, "test": 11}
    assert facts["subjects"] == ["S1", "S2", "S3"]
    assert "missing.csv does not exist" in refusal("datasets", tmp_path / "missing.csv")


def test_an_edited_file_is_read_again(tmp_path):
    path = saved(tmp_path, CLEAN)
    before = load(path).setting
    assert load(saved(tmp_path, CLEAN.replace("walk", "walt"))).setting != before


def test_real_recordings(real_data):
    wrist = load(real_data / "opportunity-locomotion-wrist.csv.gz", rate=30).describe()
    assert (wrist["rows"], len(wrist["channels"]), wrist["window"]) == (182_291, 6, 60)
    assert wrist["classes"] == ("Lie", "Null", "Sit", "Stand", "Walk")
    radar = load(real_data / "glasgow-radar-maps.npz")
    assert sum(radar.describe()["windows"].values()) == 1630
    assert radar.split().input_shape == (144, 108)
