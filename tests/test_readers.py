"""Each data set's reader, on generated archives and, where they are to hand, on real files."""

import archives
import numpy as np
import pytest
from archives import BODY_COLUMNS, dat, member, opportunity_table, unpacked
from zoo.datasets import UserError, load


def first_recording(dataset):
    return dataset.corpus.samples.array()[: dataset.corpus.lengths[0]]


def test_watch_is_whole():
    facts = load("watch").describe()
    assert (facts["rows"], facts["caveats"]) == (244_102, ())
    assert facts["subjects"] == list(range(1, 11))
    assert (facts["window"], facts["step"], len(facts["classes"])) == (100, 50, 7)


def test_opportunity_windows_take_their_last_label(opportunity_zip):
    table = opportunity_table("S1-ADL1")
    gestures = load("opportunity", source=opportunity_zip).split().train
    locomotion = load("opportunity-locomotion", source=opportunity_zip).split().train
    for window in range(12):
        start, last = 15 * window, table[15 * window + 29]
        assert np.array_equal(gestures.x[window], table[start : start + 30, BODY_COLUMNS])
        assert archives.GESTURE_CODES[gestures.y[window]] == last[249]
        assert [0, 1, 2, 4, 5][locomotion.y[window]] == last[243]


@pytest.mark.parametrize(
    ("protocol", "shape", "subjects"),
    [("harnas", (18 * 12, 30, 113), 4), ("ordonez", (12 * 15, 24, 113), 3)],
)
def test_opportunity_protocols(opportunity_zip, protocol, shape, subjects):
    split = load("opportunity", source=opportunity_zip, protocol=protocol).split()
    assert (split.train.x.shape, len(set(split.train.subjects))) == (shape, subjects)
    for part, runs in (
        (split.validation, ["S2-ADL3", "S3-ADL3"]),
        (split.test, ["S2-ADL4", "S2-ADL5", "S3-ADL4", "S3-ADL5"]),
    ):
        firsts = [opportunity_table(run)[0, BODY_COLUMNS] for run in runs]
        assert np.array_equal(part.x[:: len(part) // len(runs), 0], firsts)


def test_gaps_are_interpolated_and_absent_channels_take_the_training_mean(
    opportunity_files, tmp_path
):
    table = opportunity_table("S2-ADL4")
    table[:6, 1] = [np.nan, 10, np.nan, np.nan, 40, 0]
    table[:, 2] = np.nan
    source = unpacked(opportunity_files | {member("S2-ADL4"): dat(table)}, tmp_path)
    dataset = load("opportunity", source=source)
    split, facts = dataset.split(), dataset.describe()
    assert split.test.x[0, :5, 0].tolist() == [10, 10, 20, 30, 40]
    assert np.allclose(split.test.x[0, :, 1], split.mean[1])
    assert (facts["interpolated_values"], facts["absent_channels"]) == (3, 1)


def test_counts_are_checked_against_the_published_ones(
    opportunity_files, opportunity_zip, tmp_path
):
    short = load("opportunity", source=opportunity_zip)
    assert short.setting.caveats[0] == "partial: 4,800 rows where 869,387 are published"
    files = {name: text for name, text in opportunity_files.items() if "S4" not in name}
    lacking = load("opportunity", source=unpacked(files, tmp_path))
    assert lacking.setting.caveats[0] == "partial: 18 of 24 recordings"


def test_a_protocol_names_the_recordings_that_it_lacks(opportunity_files, tmp_path):
    files = {name: text for name, text in opportunity_files.items() if "S3-ADL5" not in name}
    source = unpacked(files, tmp_path)
    with pytest.raises(UserError, match=r"lacks S3-ADL5(.|\n)*--protocol subjects"):
        load("opportunity", source=source).split()
    assert len(load("opportunity", source=source, protocol="subjects").split().test) > 0


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b" ", b"\t"),
        lambda text: text.replace(b"\n", b" \n\n"),
        lambda text: b"\xef\xbb\xbf" + text.rstrip(),
    ],
)
def test_a_resaved_file_is_the_same_data(opportunity_files, tmp_path, resave):
    text = opportunity_files[member("S1-ADL1")]
    clean = load("opportunity", source=unpacked({"S1-ADL1.dat": text}, tmp_path / "clean"))
    other = load("opportunity", source=unpacked({"s1-adl1.DAT": resave(text)}, tmp_path / "other"))
    assert other.corpus.version == clean.corpus.version


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-300], "row 200 has fewer than 250 numbers"),
        (lambda text: text.rstrip() + b"77", "row 200 has the unknown label"),
        (lambda text: text.replace(b"\n33 ", b"\nlate "), "late"),
        (
            lambda text: b"".join(
                b"%d " % n + line for n, line in enumerate(text.splitlines(True))
            ),
            "251 columns",
        ),
        (lambda text: b"", "damaged"),
    ],
)
def test_a_damaged_file_is_named_with_its_cause(opportunity_files, tmp_path, damage, cause):
    files = {"S1-ADL1.dat": damage(opportunity_files[member("S1-ADL1")])}
    with pytest.raises(UserError, match=r"S1-ADL1\.dat") as refusal:
        load("opportunity", source=unpacked(files, tmp_path))
    assert cause in str(refusal.value)


def test_uci_har_layout_and_official_split(tmp_path):
    split = load("uci-har", source=unpacked(archives.uci_har(), tmp_path)).split()
    assert sorted(set(split.test.subjects)) == archives.UCI_TEST_SUBJECTS
    assert (len(set(split.train.subjects)), len(set(split.validation.subjects))) == (17, 4)
    assert np.allclose(split.test.x[0], 2 + np.arange(9) / 10 + np.arange(128)[:, None] / 10_000)
    assert split.test.y[:7].tolist() == [0, 1, 2, 3, 4, 5, 0]


def test_uci_har_names_a_file_that_is_short_or_absent(tmp_path):
    files = archives.uci_har()
    name = "UCI HAR Dataset/test/Inertial Signals/body_gyro_y_test.txt"
    short = files | {name: b"".join(files[name].splitlines(True)[:-1])}
    with pytest.raises(UserError, match=r"body_gyro_y_test\.txt.*53 rows, not 54"):
        load("uci-har", source=unpacked(short, tmp_path / "short"))
    del files[name]
    with pytest.raises(UserError, match=r"lacks body_gyro_y_test\.txt"):
        load("uci-har", source=unpacked(files, tmp_path / "absent"))


def test_unimib_shar_is_stored_one_axis_after_another(tmp_path):
    split = load("unimib-shar", source=unpacked(archives.unimib_shar(), tmp_path)).split()
    assert split.train.x[0, :2].tolist() == [[0, 151, 302], [1, 152, 303]]
    assert split.train.y[:17].tolist() == list(range(17))


def test_real_uci_har(real_data):
    split = load("uci-har", source=real_data / "uci-har.zip").split()
    assert (len(split.train) + len(split.validation), split.test.x.shape) == (7352, (2947, 128, 9))
    assert split.setting.caveats == ()
    assert np.array_equal(split.test.x[0, 64:], split.test.x[1, :64])


def test_real_unimib_shar_is_marked_partial(real_data):
    facts = load("unimib-shar", source=real_data / "unimib-shar-4-subjects.zip").describe()
    assert facts["caveats"] == ("partial: 4 of 30 subjects",)
    assert sum(facts["windows"].values()) == 1569


def test_real_opportunity_sample_has_the_113_body_channels(real_data, tmp_path):
    folder = real_data / "formats" / "opportunity"
    sample = folder / "S1-Drill.first-30s.dat"
    dataset = load("opportunity", source=unpacked({"S1-Drill.dat": sample.read_bytes()}, tmp_path))
    expected, found = np.loadtxt(sample)[:, BODY_COLUMNS], first_recording(dataset)
    assert found.shape == (901, 113)
    assert np.array_equal(found[~np.isnan(expected)], expected[~np.isnan(expected)])
    assert np.isnan(found).any(axis=0).sum() == 3

    lines = (folder / "column_names.txt").read_text().splitlines()
    names = [line.split(";")[0].split(" ", 2)[2] for line in lines if line.startswith("Column:")]
    published = [names[column].replace("InertialMeasurementUnit", "IMU") for column in BODY_COLUMNS]
    assert list(dataset.facts.channels) == published


def test_embedded_watch_is_the_original_to_a_thousandth(real_data):
    original = load("watch", source=real_data / "watch.npz").corpus.samples.array()
    assert np.abs(load("watch").corpus.samples.array() - original).max() < 0.00051
