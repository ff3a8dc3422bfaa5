"""NSGA-II (Deb et al., 2002) on whole-number genes."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..pareto import best_first, crowding_by_front, dominates, ranks
from .base import Strategy

ETA = 3  # of polynomial mutation: the larger, the smaller its steps


class NSGA2(Strategy):
    """Binary tournaments, two-point crossover, mutation, and survival of the best fronts."""

    members: NDArray
    objectives: NDArray

    def _learn(self, genomes: NDArray, objectives: NDArray) -> None:
        if self.generation:
            genomes = np.concatenate([self.members, genomes])
            objectives = np.concatenate([self.objectives, objectives])
        survivors = best_first(objectives)[: self.population]
        self.members, self.objectives = genomes[survivors], objectives[survivors]
        self._crowding = crowding_by_front(self.objectives, ranks(self.objectives))

    def _proposals(self, place: int, rng: np.random.Generator) -> Iterator[NDArray]:
        while True:
            child, other = self._tournament(rng).copy(), self._tournament(rng)
            start, stop = np.sort(rng.choice(len(child) + 1, 2, replace=False))
            child[start:stop] = other[start:stop]
            yield self._mutated(child, rng)

    def _tournament(self, rng: np.random.Generator) -> NDArray:
        a, b = rng.integers(len(self.members), size=2)

        def merit(one: int, other: int) -> tuple[bool, float]:
            wins = bool(dominates(self.objectives[one], self.objectives[other]))
            return wins, self._crowding[one]

        return np.asarray(self.members[a if merit(a, b) >= merit(b, a) else b])

    def _mutated(self, genome: NDArray, rng: np.random.Generator) -> NDArray:
        """One gene changes on average: an ordered one by a polynomial step, any other at random."""
        chance, position = rng.random(len(genome)), (genome + 0.5) / self.sizes
        down = chance <= 0.5
        pull = np.where(down, 2 * chance, 2 - 2 * chance)
        room = np.where(down, position, 1 - position)
        step = 1 - (pull + (1 - pull) * (1 - room) ** (ETA + 1)) ** (1 / (ETA + 1))
        stepped = np.clip(
            np.round(genome + np.where(down, -step, step) * self.sizes), 0, self.sizes - 1
        )
        changed = np.where([gene.ordered for gene in self.genes], stepped, self._drawn(rng))
        return np.where(rng.random(len(genome)) < 1 / len(genome), changed, genome).astype(int)
