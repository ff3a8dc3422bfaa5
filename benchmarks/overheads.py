"""Time and memory of all that is not a training step. About 9 minutes on 2 cores.

Usage: python benchmarks/overheads.py [commands] [loading] [hhar] [records] [job] [memory] [scaling]
"""

import json
import sys
import time
from dataclasses import replace

import numpy as np
from harness import HERE, archives, new_folder, source, timed
from zoo.datasets import load

from zoo.jobs.job import Design, Job
from zoo.jobs.workers import Workers
from zoo.recipes import COMMON


def commands():
    results = HERE.parent / "results"
    mistyped = "import subprocess, sys; subprocess.run([sys.executable, *sys.argv[1:]])"
    for name, arguments in {
        "compare --help": ("-m", "zoo.compare", "--help"),
        "a mistyped name": ("-c", mistyped, "-m", "zoo.compare", "--dataset", "wach"),
        "leaderboard": ("-m", "zoo.leaderboard", results),
    }.items():
        print(f"{name}: {timed(*arguments).seconds:.2f} s")


def loading():
    with archives.Server() as server:
        server.files["a.zip"] = archives.opportunity_at_real_size()
        for name in ("first", "next"):
            arguments = ("-m", "zoo.datasets", "opportunity", "--source", server.url("a.zip"))
            timing = timed(*arguments, watch_memory=True)
            print(
                f"Opportunity, {name} load: {timing.seconds:.1f} s, {max(timing.megabytes):.0f} MB"
            )


def hhar():
    """Files as long as the published ones: 13 million rows each."""
    folder = new_folder()
    for sensor, phones in (("accelerometer", 3), ("gyroscope", 2)):
        with (folder / f"Phones_{sensor}.csv").open("wb") as file:
            file.writelines(archives.hhar_lines(sensor, 13_500_000 // (9 * phones)))
    timing = timed("-m", "zoo.datasets", "hhar", "--source", folder, watch_memory=True)
    print(f"HHAR: {timing.seconds:.0f} s, {max(timing.megabytes):.0f} MB")


def records():
    stored = json.loads(next((HERE.parent / "results").rglob("harnas-s-*.run.json")).read_text())
    for models in (100, 10_000):
        folder = new_folder()
        for number in range(10_000):
            own = {"model": f"m{number % models}", "seed": number, "params": 9 + number % models}
            (folder / f"{number}.run.json").write_text(json.dumps(stored | own))
        seconds = timed("-m", "zoo.leaderboard", folder).seconds
        print(f"10,000 records of {models:,} models: {seconds:.1f} s")


def job():
    """A job of one step is all overhead: building, tracing, validating, testing and saving."""
    split = load("uci-har", source=source("uci-har", 6000)).split()
    with Workers.for_plan(1, threads=1, limit=1) as workers:
        for name in ("pooled", "separable", "gru", "bilstm"):
            design, seconds = Design(f"networks:{name}"), []
            for seed in range(4):
                began = time.perf_counter()
                blueprint = workers.ask("training.tasks.inspect", design, split).result()
                one_step = Job(design, blueprint, split, seed, replace(COMMON, max_steps=1))
                workers.ask("training.tasks.train", one_step).result()
                seconds.append(time.perf_counter() - began)
            print(f"a warm worker's overhead, {name}: {np.mean(seconds[1:]):.2f} s")


def compare(folder, *options):
    data = ("--dataset", "opportunity", "--source", folder, "--models", "networks:pooled")
    return timed("-m", "zoo.compare", *data, *options, "--out", new_folder(), watch_memory=True)


def memory():
    timing = compare(source("opportunity", 200), "--seeds", 200, "--epochs", 1)
    peaks = [round(max(quarter)) for quarter in np.array_split(timing.megabytes, 4)]
    print(f"200 tiny jobs: {timing.seconds:.0f} s; peak MB in each quarter: {peaks}")


def scaling():
    folder = source("opportunity", 5000)
    for step in (20, 2):
        windows = len(load("opportunity", source=folder, step=step).split().train)
        timing = compare(folder, "--step", step, "--seeds", 2, "--epochs", 10)
        print(f"{windows:,} windows: {timing.seconds:.1f} s, {max(timing.megabytes):.0f} MB")
    folder = source("opportunity", 50_000)
    windows = len(load("opportunity", source=folder, step=20).split().train)
    timing = compare(folder, "--step", 20, "--seeds", 2, "--epochs", 10)
    print(f"{windows:,} windows, 10 x rows: {timing.seconds:.1f} s, {max(timing.megabytes):.0f} MB")


if __name__ == "__main__":
    for check in (commands, loading, hhar, records, job, memory, scaling):
        if check.__name__ in sys.argv[1:] or not sys.argv[1:]:
            check()
