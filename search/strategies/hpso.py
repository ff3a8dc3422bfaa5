"""Hierarchical particle swarm optimisation, as in OPTConvNet. It minimises the first objective."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from .base import Gene, Strategy

PULL = 2.0  # toward a particle's own best, and toward its swarm's
ITERATIONS = 4  # of each lower swarm, for one step of the upper
LOWER_TRIES = 50  # after so many refusals, a proposal may change the upper genes too


class Swarm:
    """Particles in the unit cube."""

    def __init__(self, particles: int, dimensions: int, rng: np.random.Generator) -> None:
        self.positions = rng.random((particles, dimensions))
        self._velocities = np.zeros_like(self.positions)
        self._best, self.errors = self.positions.copy(), np.full(particles, np.inf)

    @property
    def leader(self) -> NDArray:
        return np.asarray(self._best[self.errors.argmin()])

    def fly(self, errors: NDArray, rng: np.random.Generator) -> None:
        """Given the error at each particle's position."""
        better = errors < self.errors
        self._best[better], self.errors[better] = self.positions[better], errors[better]
        own, social = PULL * rng.random((2, *self.positions.shape))
        inertia = 0.4 + 0.5 * np.exp(-np.abs(self.positions - self._best))
        velocities = inertia * self._velocities + own * (self._best - self.positions)
        self._velocities = np.clip(velocities + social * (self.leader - self.positions), -0.5, 0.5)
        self.positions = np.clip(self.positions + self._velocities, 0, 1)


class HPSO(Strategy):
    """An upper swarm chooses the structure. Each of its particles has a swarm for the settings.

    A generation is one iteration of all the lower swarms. Every fourth, each one's best error
    becomes its upper particle's, that swarm moves, and the lower swarms start again.
    """

    def __init__(self, genes: Sequence[Gene], population: int, seed: int) -> None:
        super().__init__(genes, population, seed)
        self._is_upper = np.array([gene.structural for gene in genes])
        self.swarm_of = swarms_of(population)
        rng = np.random.default_rng([seed, 0, 2])
        self._upper = Swarm(self.swarm_of.max() + 1, self._is_upper.sum(), rng)
        self._start_lower(rng)

    def _start_lower(self, rng: np.random.Generator, leader: NDArray | None = None) -> None:
        """One particle of each swarm starts from the best settings so far."""
        sizes = np.bincount(self.swarm_of)
        self._lower = [Swarm(size, (~self._is_upper).sum(), rng) for size in sizes]
        for swarm in self._lower if leader is not None else ():
            swarm.positions[0] = leader

    def _genome(self, place: int) -> NDArray:
        swarm, position = self.swarm_of[place], np.empty(len(self.sizes))
        position[self._is_upper] = self._upper.positions[swarm]
        position[~self._is_upper] = self._lower[swarm].positions[self._rank(place)]
        return np.asarray(np.minimum(position * self.sizes, self.sizes - 1).astype(int))

    def _rank(self, place: int) -> int:
        return int(np.sum(self.swarm_of[:place] == self.swarm_of[place]))

    def _proposals(self, place: int, rng: np.random.Generator) -> Iterator[NDArray]:
        genome = self._genome(place)
        for attempt in count():
            yield genome
            free = ~self._is_upper | (attempt >= LOWER_TRIES)
            gene = rng.choice(np.flatnonzero(free))  # refused, as known or too large: try nearby
            genome[gene] = rng.integers(self.sizes[gene])

    _opening = _proposals

    def _learn(self, genomes: NDArray, objectives: NDArray) -> None:
        rng = np.random.default_rng([self.seed, self.generation, 1])
        errors = np.full(self.population, np.inf)
        errors[: len(genomes)] = objectives[:, 0]
        for place, genome in enumerate(genomes):  # a particle stands where it was scored
            moved = (genome != self._genome(place))[~self._is_upper]
            position = self._lower[self.swarm_of[place]].positions[self._rank(place)]
            position[moved] = ((genome + 0.5) / self.sizes)[~self._is_upper][moved]
        for number, swarm in enumerate(self._lower):
            swarm.fly(errors[self.swarm_of == number], rng)
        if (self.generation + 1) % ITERATIONS == 0:
            bests = np.array([swarm.errors.min() for swarm in self._lower])
            if self.generation < ITERATIONS or bests.min() < self._upper.errors.min():
                self._settings = self._lower[bests.argmin()].leader
            self._upper.fly(bests, rng)
            self._start_lower(rng, self._settings)


def swarms_of(population: int) -> NDArray:
    """The lower swarm of each place in a generation: as many swarms as particles in each."""
    return np.arange(population) * round(math.sqrt(population)) // population
