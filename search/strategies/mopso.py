"""Multi-objective particle swarm optimisation, after Coello, Pulido and Lechuga (2004)."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..pareto import dominates, undominated
from .base import Strategy

INERTIA = 0.4
GRID = 10  # divisions of each objective
MUTATION_GENERATIONS = 10  # mutation dies away over this many


class MOPSO(Strategy):
    """Each particle flies toward its own best and a leader from the archive's emptier regions.

    A particle stands on a genome, and its velocity is its last move.
    """

    positions: NDArray
    archive: NDArray
    archive_objectives: NDArray

    def _learn(self, genomes: NDArray, objectives: NDArray) -> None:
        rng = np.random.default_rng([self.seed, self.generation, 1])
        if not self.generation:
            self.positions, self._velocities = genomes.copy(), np.zeros(genomes.shape)
            self._best, self._best_objectives = genomes.copy(), objectives.copy()
            self.archive, self.archive_objectives = genomes[:0], objectives[:0]
        for particle, genome, score in zip(
            range(len(self.positions)), genomes, objectives, strict=False
        ):
            self._velocities[particle] = genome - self.positions[particle]
            self.positions[particle] = genome
            best = self._best_objectives[particle]
            if dominates(score, best) or (not dominates(best, score) and rng.random() < 0.5):
                self._best[particle], self._best_objectives[particle] = genome, score

        genomes = np.concatenate([self.archive, genomes])
        objectives = np.concatenate([self.archive_objectives, objectives])
        kept = np.flatnonzero(undominated(objectives))
        while len(kept) > self.population:
            company = _company(objectives[kept])
            kept = np.delete(kept, rng.choice(np.flatnonzero(company == company.max())))
        self.archive, self.archive_objectives = genomes[kept], objectives[kept]

    def _proposals(self, place: int, rng: np.random.Generator) -> Iterator[NDArray]:
        particle = place % len(self.positions)
        position = self.positions[particle]
        odds = 1 / _company(self.archive_objectives) ** 2  # a cell's odds are 1 / its members
        leader = rng.choice(self.archive, p=odds / odds.sum())
        own, social = rng.random((2, len(position)))
        velocity = INERTIA * self._velocities[particle]
        velocity += own * (self._best[particle] - position) + social * (leader - position)
        target = position + velocity
        turbulence = max(0, 1 - self.generation / MUTATION_GENERATIONS) ** 10
        if rng.random() < turbulence:
            gene = rng.integers(len(target))
            target[gene] += rng.uniform(-turbulence, turbulence) * self.sizes[gene]
        # Rounded up or down by chance, so that a small velocity still moves it on average.
        genome = np.clip(np.floor(target + rng.random(len(target))), 0, self.sizes - 1).astype(int)
        while True:
            yield genome
            gene = rng.integers(len(genome))  # refused, as known or too large: try nearby
            genome[gene] = self._drawn(rng)[gene]


def _company(points: NDArray) -> NDArray:
    """How many points lie in each point's cell of a grid over them all."""
    span = np.ptp(points, axis=0)
    cells = np.minimum((points - points.min(axis=0)) / np.where(span, span, 1) * GRID, GRID - 1)
    _, cell_of, counts = np.unique(
        cells.astype(int), axis=0, return_inverse=True, return_counts=True
    )
    return np.asarray(counts[cell_of])
