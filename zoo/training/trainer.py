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
from ..scoring import confusion_matrix, scores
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
        self, model: keras.Model, recipe: Recipe, train: Windows, validation: Windows
    ) -> None:
        self._model, self._recipe, self._train, self._validation = model, recipe, train, validation
        self._stops = recipe.validation_steps(len(train))
        self._stepper = Stepper(model, recipe, self._stops[-1])
        batch_bytes = 4 * recipe.batch_size * math.prod(model.input_shape[1:])
        self._batches_a_call = max(1, CALL_BYTES // batch_bytes)

    def fit(
        self, seed: int, report: Callable[[float], None] | None = None, *, at_end_only: bool = False
    ) -> tuple[list[Validation], Validation]:
        """Train, reporting the share that is done. Return every validation, and the one kept."""
        batches = shuffled_batches(len(self._train), self._recipe.batch_size, seed)
        history: list[Validation] = []
        step, pace = 0, 1
        for stop in self._stops[-1:] if at_end_only else self._stops:
            start, loss = step, 0.0
            while step < stop:
                indices = np.array(
                    list(islice(batches, min(pace, self._batches_a_call, stop - step)))
                )
                began = time.perf_counter()
                loss += self._stepper.train(self._train.take(indices), self._train.y[indices])
                pace = math.ceil(len(indices) * CALL_SECONDS / (time.perf_counter() - began))
                step += len(indices)
                if not math.isfinite(loss):
                    raise DivergedError(f"the loss turned NaN by step {step}")
                if report:
                    report(step / self._stops[-1])
            history.append(Validation(step, round(loss / (stop - start), 6), self._validate()))
            kept = history[-1]
            if self._recipe.keep == "best":
                kept = max(reversed(history), key=lambda validation: validation.weighted_f1)
            if kept is history[-1]:
                weights = self._model.get_weights()
        self._model.set_weights(weights)
        return history, kept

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

    def _validate(self) -> float:
        classes = self._model.output_shape[-1]
        predicted = self.classify(self._validation)
        return scores(confusion_matrix(self._validation.y, predicted, classes)).weighted_f1
