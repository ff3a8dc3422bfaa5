"""Recordings as people and apps save them. Every signal is a known function of time."""

import numpy as np
import pandas as pd

EPOCH = 1_700_000_000
LABELS = ("walk", "sit")


def signal(seconds, channel):
    return np.sin(2 * np.pi * 0.5 * np.asarray(seconds) + channel) + channel


def table(subjects=3, seconds=12, rate=50, labels=("walk", "Null", "sit")):
    """A clean table, in which each label has a frequency of its own."""
    rng, parts = np.random.default_rng(0), []
    time = np.arange(seconds * rate) / rate
    kind = np.arange(len(time)) * len(labels) // len(time)
    for subject in range(1, subjects + 1):
        values = {
            f"acc_{axis}": np.sin(time * 9 * (kind + 1) + n) + rng.normal(0, 0.1, len(time))
            for n, axis in enumerate("xyz")
        }
        about = {"subject": f"S{subject}", "time": time, "label": np.array(labels)[kind]}
        parts.append(pd.DataFrame({**about, **values}).round(4))
    return pd.concat(parts, ignore_index=True)


TABLE = table()
CLEAN = TABLE.to_csv(index=False)


def saved(tmp_path, content, name="data.csv"):
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / name


def edited(column, function):
    return TABLE.assign(**{column: function(TABLE[column])})


def takes():
    """The subject, label and starting second of six recordings. Each starts at its own phase."""
    for number, (subject, label) in enumerate((s, a) for s in ("ann", "bo", "cy") for a in LABELS):
        yield subject, label, 100.3 * number


def times(start, rate, seconds=9, jitter=0.0):
    steady = start + np.arange(round(seconds * rate)) / rate
    return steady + np.random.default_rng(0).uniform(-jitter, jitter, len(steady)) / rate


def save(path, columns, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(columns).to_csv(path, **{"index": False} | options)


def sensor_logger(root):
    for subject, label, start in takes():
        folder = root / f"{subject}_{label}-2023-11-14_22-13-20"
        for sensor, first, delay, seconds in (
            ("Accelerometer", 0, 0, 9),
            ("Gyroscope", 3, 0.11, 8),
        ):
            at = times(start + delay, 53, seconds, jitter=0.1)
            clocks = {"time": EPOCH * 10**9 + (at * 1e9).astype(int), "seconds_elapsed": at - start}
            axes = {axis: signal(at, first + "xyz".index(axis)) for axis in "zyx"}
            save(folder / f"{sensor}.csv", clocks | axes)
        (folder / "Annotation.csv").write_text("")
        save(folder / "Metadata.csv", {"version": [3], "device name": ["a phone"]})
        save(folder / "Battery.csv", {"time": EPOCH + np.arange(9), "batteryLevel": 0.5})
    names = [f"{sensor} {axis}" for sensor in ("Accelerometer", "Gyroscope") for axis in "xyz"]
    return {"pattern": "{subject}_{label}-*/*.csv"}, names, 53


def phyphox(root, separator=",", decimal="."):
    names = [f"Linear Acceleration {axis} (m/s^2)" for axis in "xyz"]
    header = separator.join(f'"{n}"' for n in ("Time (s)", *names, "Absolute acceleration (m/s^2)"))
    root.mkdir()
    for subject, label, start in takes():
        at = times(start, 100, jitter=0.2)
        values = np.stack([signal(at, channel) for channel in range(3)], axis=1)
        rows = np.c_[at, values, np.linalg.norm(values, axis=1)]
        lines = [separator.join(f"{v:.9E}".replace(".", decimal) for v in row) for row in rows]
        (root / f"{label} {subject}.csv").write_text("\n".join([header, *lines]))
    return {"pattern": "{label} {subject}.csv"}, names, 100


def metawear(root):
    sensors = (("Accelerometer", 12.5, "g", 0), ("Gyroscope", 25, "deg/s", 3))
    for subject, label, start in takes():
        for sensor, rate, unit, first in sensors:
            at = times(start - 0.04 * first, rate)
            epoch = np.round((EPOCH + at) * 1000).astype(int)
            text = pd.to_datetime(epoch + 3_600_000, unit="ms").strftime("%Y-%m-%dT%H:%M:%S.%f")
            clocks = {"epoch (ms)": epoch, "time (01:00)": text, "elapsed (s)": at - at[0]}
            axes = {f"{a}-axis ({unit})": signal(at, first + n) for n, a in enumerate("xyz")}
            name = f"{subject}-{label}-heavy_MetaWear_2023-11-14T23.13.20_C427_{sensor}"
            save(root / f"{name}_{rate:.3f}Hz_1.4.4.csv", clocks | axes)
    names = [f"{s} {axis}-axis ({unit})" for s, _, unit, _ in sensors for axis in "xyz"]
    return {"pattern": "{subject}-{label}-*.csv"}, names, 25


def wisdm(root):
    lines = [
        f"{ord(subject[0])},{label},{49_105_962_326_000 + round(at * 1e9)},"
        + ",".join(f"{signal(at, channel):.5f}" for channel in range(3))
        + ";"
        for subject, label, start in takes()
        for at in times(start, 20)
    ]
    root.mkdir()
    (root / "raw.txt").write_text("\n".join(lines))
    return {"columns": "user,activity,timestamp,x,y,z"}, list("xyz"), 20


def from_pandas(root):
    for subject, label, start in takes():
        axes = {axis: signal(times(start, 40), n) for n, axis in enumerate("xyz")}
        save(root / label / f"{subject}_1.csv", axes, index=True)
    return {"pattern": "{label}/{subject}_*.csv", "rate": 40}, list("xyz"), 40
