"""Reading a large CSV beside pandas, and labelling an hour. About 3 minutes.

Usage: python benchmarks/own_data.py [reading] [labelling]
"""

import json
import sys

import numpy as np
import pyarrow as pa
import pyarrow.csv
from harness import new_folder, timed

CHANNELS = ("ax", "ay", "az", "wx", "wy", "wz")


def table(rows, subjects, jitter=0.0):
    rng, row, path = np.random.default_rng(0), np.arange(rows), new_folder() / "data.csv"
    columns = {
        "subject": row * subjects // rows,
        "time": (row / 50 + rng.uniform(-jitter, jitter, rows)).round(4),
        "label": pa.array(["walk", "sit", "stand"]).take(row // 3000 % 3),
        **{name: rng.normal(size=rows).round(5) for name in CHANNELS},
    }
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.table(columns), path, options)
    return path


def reading():
    for rows, subjects, jitter in ((10**6, 10, 0), (10**7, 10, 0), (10**7, 1, 0.005)):
        path = table(rows, subjects, jitter)
        bare = timed("-c", f"import pandas; pandas.read_csv({str(path)!r})")
        first = timed("-m", "zoo.datasets", path, watch_memory=True)
        again = timed("-m", "zoo.datasets", path)
        print(
            f"{rows:,} rows, {subjects} subjects, jitter {jitter}: pandas {bare.seconds:.1f} s; "
            f"zoo {first.seconds:.1f} s and {max(first.megabytes):.0f} MB for "
            f"{4 * rows * len(CHANNELS) / 1e6:.0f} MB of samples; again {again.seconds:.1f} s"
        )
        path.unlink()


def labelling():
    out, hours = new_folder(), {n: table(n * 3600 * 50, 1) for n in (1, 10)}
    options = ("--models", "harnas-s,harnas-l", "--epochs", 1, "--out", out, "--format", "json")
    for row in json.loads(timed("-m", "zoo.compare", "--dataset", "watch", *options).output):
        if row["params"]:
            export = timed(
                "-m", "zoo.export", row["model_file"], "--to", out / "m.tflite", "--int8"
            )
            print(f"{row['model']}: export {export.seconds:.1f} s")
            for model in (out / "m.tflite", row["model_file"]):
                for count, path in hours.items():
                    seconds = timed("-m", "zoo.predict", model, path).seconds
                    print(f"  {count} h with {str(model).rpartition('.')[2]}: {seconds:.1f} s")


if __name__ == "__main__":
    for check in (reading, labelling):
        if check.__name__ in sys.argv[1:] or not sys.argv[1:]:
            check()
