"""The one trainer. It is handed training and validation windows, and never sees the test part."""

import math
import time
from collections.abc import Callable, Iterator
from itertools import count, islice

import keras
import numpy as np
from numpy.typing import NDArray

from ..datasets import Windows
from ..recipes import Recipe
from ..scoring import f1_of
from ..storage.checkpoints import Checkpoint
from ..storage.records import Validation
from .stepper import Stepper

# A graph call is kept this short and this small, for live progress and flat memory.
CALL_SECONDS = 0.5
CALL_BYTES = 8 * 2**20


class DivergedError(ArithmeticError):
    """The loss or a prediction is no longer a number."""


def shuffled_batches(windows: int, batch_size: int, seed: int) -> Iterator[NDArray]:
    """Batches of indices without end. An epoch's last batch is filled from its first."""
    shuffler = np.random.default_rng(seed)
    for _ in count():
        yield from _batched(shuffler.permutation(windows), batch_size)


def _batched(indices: NDArray, batch_size: int) -> NDArray:
    return np.resize(indices, (math.ceil(len(indices) / batch_size), batch_size))


class Trainer:
    def __init__(
        self,
        model: keras.Model,
        recipe: Recipe,
        train: Windows,
        validation: Windows,
        local_loss: str | None = None,
    ) -> None:
        self._model, self._recipe, self._train, self._validation = model, recipe, train, validation
        self._stops = recipe.validation_steps(len(train))
        self._stepper = Stepper(model, recipe, self._stops[-1], local_loss)
        batch_bytes = 4 * recipe.batch_size * math.prod(model.input_shape[1:])
        self._batches_a_call = max(1, CALL_BYTES // batch_bytes)

    def fit(
        self,
        seed: int,
        state: Checkpoint,
        seconds: float = math.inf,
        report: Callable[[float], None] | None = None,
        *,
        at_end_only: bool = False,
    ) -> bool:
        """Train on from `state`, which is kept up to date, reporting the share that is done.

        False if `seconds` ran out first. Else the network now has the weights to keep.
        """
        for variable, value in zip(self._stepper.variables, state.variables, strict=False):
            variable.assign(value)
        batches = shuffled_batches(len(self._train), self._recipe.batch_size, seed)
        batches = islice(batches, state.step, None)
        first, end, pace = state.step, time.monotonic() + seconds, 1
        for stop in self._stops[-1:] if at_end_only else self._stops[len(state.history) :]:
            while state.step < stop:
                if time.monotonic() > end and state.step > first:
                    state.variables = [variable.numpy() for variable in self._stepper.variables]
                    return False
                count = min(pace, self._batches_a_call, stop - state.step)
                indices = np.array(list(islice(batches, count)))
                began = time.perf_counter()
                state.loss += self._stepper.train(self._train.take(indices), self._train.y[indices])
                pace = math.ceil(count * CALL_SECONDS / (time.perf_counter() - began))
                state.step += count
                if not math.isfinite(state.loss):
                    raise DivergedError(f"the loss turned NaN by step {state.step}")
                if report:
                    report(state.step / self._stops[-1])
            steps = stop - (state.history[-1].step if state.history else 0)
            f1 = f1_of(self._validation.y, self.classify(self._validation))
            state.history.append(Validation(stop, round(state.loss / steps, 6), f1))
            state.loss = 0.0
            if self.kept(state.history) is state.history[-1]:
                state.kept = self._model.get_weights()
        self._model.set_weights(state.kept)
        return True

    def kept(self, history: list[Validation]) -> Validation:
        """The validation whose weights the recipe keeps."""
        best = max(reversed(history), key=lambda validation: validation.weighted_f1)
        return best if self._recipe.keep == "best" else history[-1]

    def classify(self, windows: Windows) -> NDArray:
        """The most probable class of every window."""
        batches = _batched(np.arange(len(windows)), self._recipe.batch_size)
        calls = np.array_split(batches, math.ceil(len(batches) / self._batches_a_call))
        probabilities = np.concatenate(
            [self._stepper.predict(windows.take(call)) for call in calls]
        )
        if not np.isfinite(probabilities).all():
            raise DivergedError("the predictions turned NaN")
        return np.asarray(probabilities.argmax(axis=-1)).ravel()[: len(windows)]

    def padded(self, windows: int) -> int:
        """How many windows `classify` runs, as it fills its last batch."""
        return math.ceil(windows / self._recipe.batch_size) * self._recipe.batch_size
