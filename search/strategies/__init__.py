"""Ways to propose genomes. They know nothing of networks, and import no TensorFlow."""

from .base import Gene, Genome, Strategy
from .hpso import HPSO
from .mopso import MOPSO
from .nsga2 import NSGA2

STRATEGIES: dict[str, type[Strategy]] = {
    "nsga2": NSGA2,
    "mopso": MOPSO,
    "hpso": HPSO,
    "random": Strategy,
}

__all__ = ["HPSO", "MOPSO", "NSGA2", "STRATEGIES", "Gene", "Genome", "Strategy"]
