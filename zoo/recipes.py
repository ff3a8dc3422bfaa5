"""How a network is trained: optimiser, learning-rate schedule and budget, as plain values."""

import math
from dataclasses import dataclass, replace

from .datasets.errors import require_positive

MAX_EPOCHS = 100_000
MAX_BATCH_SIZE = 10_000
QUICK_WIDTH = 0.25
QUICK_EPOCHS = 12
QUICK_STEPS = 700
# A budget of fewer epochs than this is still validated this many times, once it is long enough.
MIN_VALIDATIONS = 5


@dataclass(frozen=True)
class Recipe:
    """Training settings. `optimizer` names a Keras optimiser; `max_steps` caps the epochs."""

    optimizer: str
    learning_rate: float
    batch_size: int
    epochs: int
    max_steps: int | None = None
    schedule: str = "constant"  # or "cosine": a tenth of the steps to warm up, then decay to zero
    weight_decay: float | None = None
    clip_norm: float | None = None
    label_smoothing: float = 0.0
    keep: str = "best"  # the weights with the best validation weighted F1, or "last"

    def adjusted(
        self, *, quick: bool = False, epochs: int | None = None, batch_size: int | None = None
    ) -> "Recipe":
        """Apply a user's options. A number of epochs that was asked for is never capped."""
        require_positive(MAX_EPOCHS, epochs=epochs)
        require_positive(MAX_BATCH_SIZE, batch_size=batch_size)
        recipe = replace(self, batch_size=batch_size or self.batch_size)
        if epochs:
            return replace(recipe, epochs=epochs, max_steps=None)
        return replace(recipe, epochs=QUICK_EPOCHS, max_steps=QUICK_STEPS) if quick else recipe

    def steps(self, windows: int) -> int:
        """The whole budget, given the training windows."""
        return self.validation_steps(windows)[-1]

    def validation_steps(self, windows: int) -> list[int]:
        """The steps after which to validate, given the training windows. The last is the end."""
        epoch = math.ceil(windows / self.batch_size)
        total = self.epochs * epoch
        interval = epoch
        if self.max_steps and total > self.max_steps:
            total = self.max_steps
            interval = min(epoch, math.ceil(total / MIN_VALIDATIONS))
        return [*range(interval, total, interval), total]


def recipe_name(
    base: str, *, quick: bool = False, epochs: int | None = None, batch_size: int | None = None
) -> str:
    """How tables name a recipe after `Recipe.adjusted`."""
    labels = [
        base,
        quick and "quick",
        epochs and f"{epochs} epoch{'s' * (epochs > 1)}",
        batch_size and f"batch {batch_size}",
    ]
    return ", ".join(str(label) for label in labels if label)


COMMON = Recipe(
    "adamw",
    learning_rate=3e-3,
    batch_size=64,
    epochs=30,
    max_steps=2000,
    schedule="cosine",
    weight_decay=0.05,
    clip_norm=1.0,
    label_smoothing=0.1,
)

# The papers' own recipes; docs/models.md says which values are our reading.
ADADELTA = Recipe("adadelta", learning_rate=1.0, batch_size=100, epochs=50, keep="last")
RMSPROP = Recipe("rmsprop", learning_rate=1e-3, batch_size=100, epochs=30)
SLOW_ADAM = Recipe("adam", learning_rate=1e-5, batch_size=16, epochs=100, keep="last")
