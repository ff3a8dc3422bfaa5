"""Ways to propose genomes. They know nothing of networks, and import no TensorFlow."""

from .base import Gene, Genome, Strategy
from .mopso import MOPSO
from .nsga2 import NSGA2

STRATEGIES: dict[str, type[Strategy]] = {"nsga2": NSGA2, "mopso": MOPSO, "random": Strategy}

__all__ = ["MOPSO", "NSGA2", "STRATEGIES", "Gene", "Genome", "Strategy"]
