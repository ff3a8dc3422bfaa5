"""Architectures as genomes: four genes for each node, then one for each searched setting."""

from collections.abc import Sequence
from typing import Any

from ..models.architecture import SPACES, Architecture
from .strategies import Gene, Genome

FAVOUR = 4  # how much likelier a favoured choice is


class Encoding:
    def __init__(self, space: str, nodes: int) -> None:
        rules = SPACES[space]
        self.space, self.nodes = space, nodes if rules.operations else 0
        self.choices: dict[str, Sequence[Any]] = {}
        for state in range(2, self.nodes + 2):
            for branch in "ab":
                self.choices[f"node{state}{branch}_operation"] = rules.operations
                self.choices[f"node{state}{branch}_input"] = range(state)
        self.choices |= {n: c for n, c in rules.settings.items() if n not in rules.unsearched}

    @property
    def genes(self) -> list[Gene]:
        """Sizes are ordered; names and the states that a branch reads are not."""
        rules, genes = SPACES[self.space], []
        for name, choices in self.choices.items():
            ordered = isinstance(choices, tuple) and isinstance(choices[0], int)
            favoured = rules.favoured.get(name if name in rules.settings else name.split("_")[1])
            odds = tuple(FAVOUR if c in favoured else 1 for c in choices) if favoured else None
            genes.append(Gene(len(choices), ordered, name in rules.structure, odds))
        return genes

    def decode(self, genome: Genome) -> Architecture:
        return self.architecture(
            {n: c[gene] for (n, c), gene in zip(self.choices.items(), genome, strict=True)}
        )

    def architecture(self, values: dict[str, Any]) -> Architecture:
        """From a value for each of `choices`. Equivalent cells come out the same."""
        cell = tuple(
            tuple((values[f"node{s}{b}_operation"], values[f"node{s}{b}_input"]) for b in "ab")
            for s in range(2, self.nodes + 2)
        )
        settings = {
            n: values.get(n, choices[0]) for n, choices in SPACES[self.space].settings.items()
        }
        return Architecture(self.space, cell, settings).canonical()
