"""Ask and tell, and the simplest strategy: random search."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Genome = tuple[int, ...]
ATTEMPTS = 200  # for each place in a generation
FAVOURED_ATTEMPTS = 10  # then the odds are dropped, as a tight limit may rule out what they favour


class Gene(NamedTuple):
    """A whole number from 0 to `size` - 1. If it is `ordered`, near values are alike."""

    size: int
    ordered: bool
    structural: bool = False  # a two-level search decides it on the upper level
    odds: tuple[float, ...] | None = None  # of drawing each value, if they are not all alike


class Strategy:
    """Proposes genomes at random. Subclasses do better once they have been told some scores.

    What is asked depends only on the seed and on what was told, so telling a search's
    generations again restores it: there is no other state to store.
    """

    def __init__(self, genes: Sequence[Gene], population: int, seed: int) -> None:
        self.genes, self.population, self.seed = genes, population, seed
        self.sizes = np.array([gene.size for gene in genes])
        self.generation = 0

    def ask(self, accept: Callable[[Genome], bool]) -> Iterator[Genome]:
        """The next generation. It ends early if `accept` refuses all that comes to mind."""
        rng = np.random.default_rng([self.seed, self.generation])
        for place in range(self.population):
            proposals = (self._proposals if self.generation else self._opening)(place, rng)
            genomes = (tuple(proposal.tolist()) for proposal in islice(proposals, ATTEMPTS))
            if (genome := next(filter(accept, genomes), None)) is None:
                return
            yield genome

    def tell(self, genomes: Sequence[Genome], objectives: Sequence[Sequence[float]]) -> None:
        """A generation's scores, in the order asked. All objectives are minimised."""
        self._learn(np.array(genomes), np.array(objectives, float))
        self.generation += 1

    def _proposals(self, place: int, rng: np.random.Generator) -> Iterator[NDArray]:
        """Genomes for one place, without end, until one is accepted."""
        return self._opening(place, rng)

    def _learn(self, genomes: NDArray, objectives: NDArray) -> None:
        """Random search learns nothing."""

    def _opening(self, place: int, rng: np.random.Generator) -> Iterator[NDArray]:
        """The same, in the first generation."""
        for attempt in count():
            yield self._drawn(rng) if attempt < FAVOURED_ATTEMPTS else rng.integers(self.sizes)

    def _drawn(self, rng: np.random.Generator) -> NDArray:
        genome = rng.integers(self.sizes)
        for place, gene in enumerate(self.genes):
            if gene.odds:
                genome[place] = rng.choice(gene.size, p=np.divide(gene.odds, sum(gene.odds)))
        return np.asarray(genome)
