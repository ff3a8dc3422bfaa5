"""What building a network tells about it, as plain values that need no Keras."""

from dataclasses import dataclass

from ..recipes import Recipe


@dataclass(frozen=True)
class Costs:
    """What one window costs."""

    params: int = 0
    flops: int | None = 0
    mac: int = 0  # memory access cost: values read and written, weights included
    ram: int = 0  # the most bytes of float32 activations that are needed at once
    activations: int = 0  # values written
    uncosted: tuple[str, ...] = ()


@dataclass(frozen=True)
class Blueprint:
    architecture: str  # the fingerprint
    costs: Costs
    paper_recipe: Recipe | None = None
