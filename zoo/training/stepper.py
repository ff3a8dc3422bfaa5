"""Optimiser steps and predictions, many batches to a graph call.

The mathematics is `model.fit`'s, with Keras's own loss and optimiser. What goes is overhead.
"""

from collections.abc import Callable
from functools import cached_property

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from ..recipes import Recipe
from .descent import Backpropagation
from .kernels import fast_kernels
from .local_loss import LocalLosses


class Stepper:
    """Trains `model` in place. Windows come as (batches, batch size, time, channels)."""

    def __init__(
        self, model: keras.Model, recipe: Recipe, steps: int, local_loss: str | None = None
    ) -> None:
        self._model = model
        self._windows = tf.TensorSpec((None, recipe.batch_size, *model.input_shape[1:]))
        self._rule = (
            LocalLosses(model, recipe, steps, local_loss)
            if local_loss
            else Backpropagation(model, recipe, steps)
        )

    @property
    def variables(self) -> list[keras.Variable]:
        """All that training changes, dropout's random state included."""
        return [*self._model.variables, *self._rule.variables]

    def train(self, windows: NDArray, labels: NDArray) -> float:
        """Take a step on each batch in turn, and return the sum of their losses."""
        return float(self._train(tf.constant(windows), tf.constant(labels, tf.int32)))

    def predict(self, windows: NDArray) -> NDArray:
        """Class probabilities, as (batches, batch size, classes)."""
        return np.asarray(self._predict(tf.constant(windows)))

    @cached_property
    def _train(self) -> Callable:
        classes = self._model.output_shape[-1]

        def train(windows: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
            def step(batch: tf.Tensor, total: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
                loss = self._rule.step(windows[batch], tf.one_hot(labels[batch], classes))
                return batch + 1, total + tf.cast(loss, total.dtype)

            start = (0, tf.zeros((), tf.float64))  # exact, however batches are grouped into calls
            count = tf.shape(labels)[0]
            return tf.while_loop(
                lambda batch, _: batch < count, step, start, parallel_iterations=1
            )[1]

        return self._traced(train, self._windows, tf.TensorSpec(self._windows.shape[:2], tf.int32))

    @cached_property
    def _predict(self) -> Callable:
        def predict(windows: tf.Tensor) -> tf.Tensor:
            return tf.map_fn(
                lambda batch: self._model(batch, training=False),
                windows,
                fn_output_signature=keras.config.dtype_policy().variable_dtype,
                parallel_iterations=1,
            )

        return self._traced(predict, self._windows)

    def _traced(self, function: Callable, *specs: tf.TensorSpec) -> Callable:
        with fast_kernels(self._model):
            traced: Callable = tf.function(function, autograph=False).get_concrete_function(*specs)
        return traced
