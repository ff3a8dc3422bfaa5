"""HAPT, Daphnet, PAMAP2, HHAR and the radar files."""

import io

import archives
import numpy as np
import py7zr
import pytest
from archives import unpacked, zipped
from zoo.datasets import UserError, load, radar
from zoo.datasets.catalog import find
from zoo.datasets.sensors import sensors_of


def nested(files, path):
    path.write_bytes(zipped({"inner.zip": zipped(files, level=1)}, level=0))
    return path


def test_hapt_spans_count_from_one_and_include_both_ends(tmp_path):
    dataset = load("hapt", source=unpacked(archives.hapt(), tmp_path))
    assert dataset.corpus.labels[[9, 10, 299, 300, 879, 880]].tolist() == [-1, 1, 1, 2, 3, -1]
    split = dataset.split()
    assert np.allclose(split.train.x[0, 5], [5, 5.1, 5.2, 1005, 1005.1, 1005.2])
    assert sorted(set(split.test.subjects)) == archives.UCI_TEST_SUBJECTS


def test_daphnet_is_cut_where_the_experiment_pauses(tmp_path):
    dataset = load("daphnet", source=unpacked(archives.daphnet(), tmp_path))
    assert dataset.corpus.lengths[:2].tolist() == [50, 650]
    split = dataset.split()
    assert (split.setting.rate_hz, split.input_shape, set(split.test.subjects)) == (
        32,
        (32, 9),
        {2},
    )
    assert np.allclose(split.train.x, 100 * np.arange(9), atol=0.01)


def test_pamap2_keeps_rows_without_a_heart_rate_and_drops_invalid_columns(tmp_path):
    split = load("pamap2", source=nested(archives.pamap2(), tmp_path / "a.zip")).split()
    assert (split.input_shape, split.setting.step) == ((171, 31), 33)
    found = dict(zip(split.setting.channels, split.test.x[-1, -9].round().tolist(), strict=True))
    names = ("heart_rate", "hand_acc_x", "chest_gyro_x", "ankle_temperature", "ankle_mag_z")
    assert [found[name] for name in names] == [2, 4 + 24, 27, 37, 49]
    assert {split.setting.classes[y] for y in split.test.y} == {"lying", "upstairs", "rope jumping"}
    assert (set(split.validation.subjects), set(split.test.subjects)) == ({105}, {106})


def test_hhar_aligns_each_phones_sensors(tmp_path):
    dataset = load("hhar", source=nested(archives.hhar(), tmp_path / "a.zip"))
    assert dataset.setting.caveats == ("partial: 108,000 rows where 26,995,107 are published",)
    assert len(dataset.corpus.lengths) == 18  # a phone with no gyroscope is left out
    test = dataset.split().test
    assert (np.abs(test.x[..., 1].mean(axis=1) - (2 - test.y)) < 0.52).all()
    # One sensor leads the other by a radian, which is eight samples.
    assert np.abs(test.x[:, 8:, 0] - test.x[:, :-8, 3]).mean() < 0.02


@pytest.mark.parametrize("speed", [-0.6, 0.3, 2.5])
def test_a_target_appears_at_its_doppler_frequency(speed):
    content = archives.radar_file(speed, seconds=0.6, samples=128)
    image = radar.doppler_map(*radar.read_chirps(io.BytesIO(content)))
    assert image.shape == (144, 108) and (image.min(), image.max()) == (0, 1)
    found = radar.DOPPLER_HZ[image[40:100].argmax(axis=1)]
    assert np.abs(found + 2 * speed * 5.8e9 / 3e8).max() < 5


def test_a_radar_files_length_leaves_no_trace():
    short, long = (radar.read_chirps(io.BytesIO(archives.radar_file(0.1, s))) for s in (5, 6))
    assert np.array_equal(short[0], long[0])


def test_radar_people_are_told_apart_by_campaign_in_a_folder_or_a_7z(tmp_path):
    files = archives.glasgow_radar()
    files["Dataset_848/1 December 2017 Dataset/3P03A02R1.dat"] = archives.radar_file(1)
    with py7zr.SevenZipFile(tmp_path / "a.7z", "w") as archive:
        for name, content in {"Dataset_848/Readme.pdf": b"?", **files}.items():
            archive.writestr(content, name)
    facts = load("glasgow-radar", source=unpacked(files, tmp_path / "all")).describe()
    assert facts == load("glasgow-radar", source=tmp_path / "a.7z").describe()
    assert facts["subjects"] == ["1-P03", "1-P08", "5-P03", "5-P08", "6-P03"]
    assert (sum(facts["windows"].values()), facts["caveats"]) == (
        24,
        ("partial: 3 of 7 campaigns",),
    )
    name = next(iter(files))
    with pytest.raises(UserError, match=r"1P03A01R1\.dat.*damaged"):
        load("glasgow-radar", source=unpacked({name: files[name][:900]}, tmp_path / "cut"))


def test_sensors_are_known_by_their_channels_names():
    sizes = {
        name: [len(sensor) for sensor in sensors_of(find(name).channels)]
        for name in ("watch", "uci-har", "daphnet", "pamap2", "opportunity")
    }
    assert (sizes["watch"], sizes["uci-har"], sizes["daphnet"]) == ([3] * 2, [3] * 3, [3] * 3)
    assert sizes["pamap2"] == [1, *[1, 3, 3, 3] * 3]
    assert sorted(sizes["opportunity"]) == [1] * 2 + [3] * 37
    assert sensors_of(["x (g)", "x (deg/s)", "y (g)", "pulse"]) == [[0, 2], [1], [3]]


def test_the_real_hapt_and_daphnet(real_data):
    hapt = load("hapt", source=real_data / "hapt.zip")
    facts = hapt.describe()
    assert (facts["rows"], facts["caveats"]) == (1_122_772, ())
    assert (
        min(facts["class_windows"]["test"]) > 0
        and round((hapt.corpus.labels < 0).mean(), 2) == 0.27
    )
    source = real_data / "daphnet-7-runs.zip"
    with pytest.raises(UserError, match=r"(?s)S09R01.*--protocol subjects"):
        load("daphnet", source=source).split()
    facts = load("daphnet", source=source, protocol="subjects").describe()
    assert facts["caveats"] == ("partial: 7 of 17 recordings",)
    assert min(map(min, facts["class_windows"].values())) > 0
