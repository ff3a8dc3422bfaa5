"""Time `python -m zoo.compare` beside the stock way. About 25 minutes on 2 cores.

Usage: python benchmarks/training.py [WORD ...]    (only the cases that hold one of the words)
"""

import sys
import time

import numpy as np
from harness import HERE, SHAPES, new_folder, source, timed
from zoo.datasets import load

from zoo.models.registry import BASELINES
from zoo.storage.records import read_records

SIX = ",".join(BASELINES)
POOLED = "networks:pooled,networks:separable"
RECURRENT = "networks:gru,networks:bilstm"

# name, window shape, models, widths, seeds, training windows, epochs
CASES = [
    ("12 search-sized, pooled", "128 x 9", POOLED, "0.6,0.8,1", 2, 6000, 10),
    ("12 search-sized, recurrent", "151 x 3", RECURRENT, "0.6,0.8,1", 2, 6000, 6),
    ("12 search-sized, mixed", "30 x 113", f"{POOLED},{RECURRENT}", "0.5,0.75,1", 1, 6000, 10),
    ("six at quarter width", "128 x 9", SIX, "0.25", 1, 2000, 4),
    ("six at quarter width", "30 x 113", SIX, "0.25", 1, 2000, 4),
    ("full cnn1d, 2 seeds", "151 x 3", "cnn1d", "1", 2, 6000, 3),
    ("full lstm, 2 seeds", "30 x 113", "lstm", "1", 2, 2000, 1),
    ("full deepconvlstm, 2 seeds", "30 x 113", "deepconvlstm", "1", 2, 1500, 1),
    ("full dilated-sru, 2 seeds", "128 x 9", "dilated-sru", "1", 2, 1500, 1),
    ("full hybrid, 2 seeds", "30 x 113", "hybrid", "1", 2, 1000, 1),
    ("full cnn-lstm-attention, 2 seeds", "128 x 9", "cnn-lstm-attention", "1", 2, 6000, 3),
    ("single search-sized", "128 x 9", "networks:pooled", "1", 1, 6000, 20),
    ("single quarter lstm", "151 x 3", "lstm", "0.25", 1, 2000, 2),
    ("single full deepconvlstm", "30 x 113", "deepconvlstm", "1", 1, 1000, 1),
]


def peak_flops():
    """The best rate of a large float32 matrix product on all cores."""
    matrix, seconds = np.ones((3000, 3000), np.float32), []
    for _ in range(8):
        began = time.perf_counter()
        matrix @ matrix
        seconds.append(time.perf_counter() - began)
    return 2 * 3000**3 / min(seconds)


def measure(shape, models, widths, seeds, windows, epochs):
    """Seconds for the stock way and for ours, and the FLOPs of the work."""
    dataset, out = SHAPES[shape], new_folder()
    folder = source(dataset, windows)
    split = load(dataset, source=folder).split()  # parsed here, so that neither side pays for it
    stock = timed(HERE / "stock.py", dataset, folder, models, widths, seeds, epochs, new_folder())
    ours = timed(
        *("-m", "zoo.compare", "--dataset", dataset, "--source", folder, "--models", models),
        *("--width", widths, "--seeds", seeds, "--epochs", epochs, "--out", out),
    )
    passes = epochs * (3 * len(split.train) + len(split.validation)) + len(split.test)
    return stock.seconds, ours.seconds, passes * sum(record.flops for record in read_records(out))


if __name__ == "__main__":
    peak = peak_flops()
    print(f"Matrix-product peak: {peak / 1e9:.0f} GFLOP/s\n")
    print(
        "| Case | Window | Stock, s | Zoo, s | Ratio | Share of peak |\n|---|---|--:|--:|--:|--:|"
    )
    for name, shape, *work in CASES:
        if any(word in f"{name} {shape}" for word in sys.argv[1:] or [""]):
            stock, ours, flops = measure(shape, *work)
            figures = f"{stock:.1f} | {ours:.1f} | {stock / ours:.2f} | {flops / ours / peak:.0%}"
            print(f"| {name} | {shape} | {figures} |", flush=True)
