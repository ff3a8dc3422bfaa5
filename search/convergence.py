"""How both levels of a hierarchical swarm converged."""

import numpy as np

from ..reports.plot import new_figure, svg_bytes
from .journal import Journal
from .strategies.hpso import ITERATIONS, swarms_of


def convergence_plot(journal: Journal) -> bytes:
    swarm_of = swarms_of(journal.brief.population)
    rounds = journal.candidates[-1].generation // ITERATIONS + 1
    scores = np.full((rounds * ITERATIONS, swarm_of.max() + 1), np.nan)
    for number, row in enumerate(scores):
        for swarm, candidate in zip(swarm_of, journal.generation(number), strict=False):
            row[swarm] = np.fmax(row[swarm], candidate.f1 or np.nan)
    lower = np.fmax.accumulate(scores.reshape(rounds, ITERATIONS, -1), axis=1)
    fitness, steps = lower[:, -1], np.arange(1, rounds + 1)

    with new_figure(10, 4) as figure:
        left, right = figure.subplots(1, 2, sharey=True)
        left.plot(steps, fitness, "o", alpha=0.6)
        best = np.fmax.accumulate(np.fmax.reduce(fitness, axis=1))
        left.plot(steps, best, "k", label="best so far")
        left.set(title="Level 1: each particle's fitness", xlabel="iteration", xticks=steps)
        left.set(ylabel="weighted F1 on the search folds")
        left.legend(frameon=False)
        for number, swarms in enumerate(lower):
            right.set_prop_cycle(None)
            right.plot(np.arange(ITERATIONS) + number * ITERATIONS + 1, swarms, ".-")
        right.set(title="Level 2: each swarm's best so far", xlabel="generation")
        figure.tight_layout()
        return svg_bytes(figure)
