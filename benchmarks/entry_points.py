"""The Python entry points and `zoo.leaderboard`, on a small and a large input. About 2 minutes.

Usage: python benchmarks/entry_points.py
"""

import time

import numpy as np
import pandas as pd
from harness import new_folder, timed
from zoo.datasets import load

import zoo

SIZES = {"small": 50, "large": 2000}  # recordings of 15 s


def clocked(name, function, *arguments, **options):
    began = time.perf_counter()
    result = function(*arguments, **options)
    print(f"{name}: {time.perf_counter() - began:.2f} s", flush=True)
    return result


def recordings(count):
    rng, row = np.random.default_rng(count), np.arange(count * 750)
    take = row // 750
    about = {"subject": take // 5 % 10, "recording": take, "label": take % 5, "time": row / 50}
    return pd.DataFrame(about | {axis: rng.normal(size=len(row)).round(4) for axis in "xyz"})


def whole_path(size, frame):
    folder, out = new_folder(), new_folder()
    for take, part in frame.groupby("recording"):
        part.to_csv(folder / f"{take}.csv", index=False)
    clocked(f"{size}: load, files", load, folder)
    train = clocked(f"{size}: load, data frame", load, frame).split().train
    clocked(f"{size}: load, {len(train):,} windows", load, (train.x, train.y, train.subjects))
    options = {"models": "harnas-s", "epochs": 2, "out": out}
    table = clocked(f"{size}: run_comparison", zoo.run_comparison, folder, **options)
    clocked(f"{size}: run_comparison, recorded", zoo.run_comparison, folder, **options)
    clocked(f"{size}: rerun", zoo.rerun, next(out.rglob("harnas*.json")), source=folder)
    model = table.model_file.dropna().iloc[0]
    clocked(f"{size}: export_model", zoo.export_model, model, out / "m.tflite", int8=True)
    clocked(f"{size}: label_recording", zoo.label_recording, out / "m.tflite", frame)
    clocked(f"{size}: leaderboard", timed, "-m", "zoo.leaderboard", out)
    return model


if __name__ == "__main__":
    clocked("list_models", timed, "-c", "import zoo; zoo.list_models()")
    for size, count in SIZES.items():
        model = whole_path(size, recordings(count))
    clocked("importing Keras", __import__, "keras")
    clocked("load_model", zoo.load_model, model)
    clocked("create_model, small", zoo.create_model, "harnas-s", (50, 3), 5)
    clocked("create_model, large", zoo.create_model, "hybrid", (500, 200), 50)
