"""NSGA-II, MOPSO and random search on `watch`, by hypervolume. About 35 minutes on 2 quiet cores.

Usage: python benchmarks/strategies.py DIR && python -m zoo.search.studies DIR

Each search has one core, and stops before its finals, so no test data is read. It resumes.
"""

import math
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path

from zoo.datasets import load
from zoo.search.exploration import SEARCH_FOLDS, SEARCH_RECIPE, Exploration
from zoo.search.journal import Brief, Journal

from zoo.jobs.workers import Workers

TRAINING_SECONDS = 270  # which is about 5 minutes in all
SEEDS = range(5)


def search(strategy, seed):
    brief = Brief(
        setting=dataset.setting,
        strategy=strategy,
        space="compact",
        nodes=2,
        objectives=("error", "params"),
        max_params=10_000,
        max_flops=None,
        population=10,
        seed=seed,
        recipe=SEARCH_RECIPE.adjusted(epochs=4),
    )
    with Journal.open(brief, out, math.inf) as journal, Workers.for_plan(1, 1, 1) as workers:
        # A seed gives every strategy the same first generation, so it is trained once.
        if strategy != "random" and not journal.candidates:
            first = Journal.read(replace(brief, strategy="random").path(out))
            journal.candidates = first.generation(0)

        def deadline():
            spent = sum(candidate.seconds for candidate in journal.candidates)
            return math.inf if spent < TRAINING_SECONDS else 0

        Exploration(journal, dataset.inner_splits(SEARCH_FOLDS), workers, deadline).run(None)


if __name__ == "__main__":
    out, dataset = Path(sys.argv[1]), load("watch")
    with ThreadPoolExecutor(2) as lanes:
        runs = [lanes.submit(search, *run) for run in product(("random", "nsga2", "mopso"), SEEDS)]
        for run in runs:
            run.result()
