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
from .kernels import fast_kernels


def make_optimizer(recipe: Recipe, steps: int) -> keras.optimizers.Optimizer:
    """The recipe's optimiser, for a training of this many steps."""
    rate = recipe.learning_rate
    if recipe.schedule == "cosine":
        warmup = steps // 10
        rate = keras.optimizers.schedules.CosineDecay(
            rate / 10, steps - warmup, warmup_target=rate, warmup_steps=warmup
        )
    config = {
        "learning_rate": rate,
        "weight_decay": recipe.weight_decay,
        "global_clipnorm": recipe.clip_norm,
    }
    return keras.optimizers.get({"class_name": recipe.optimizer, "config": config})


def make_loss(recipe: Recipe) -> keras.losses.Loss:
    """The recipe's loss, which takes one-hot labels."""
    dtype = keras.config.dtype_policy().variable_dtype
    return keras.losses.CategoricalCrossentropy(label_smoothing=recipe.label_smoothing, dtype=dtype)


class Stepper:
    """Trains `model` in place. Windows come as (batches, batch size, time, channels)."""

    def __init__(self, model: keras.Model, recipe: Recipe, steps: int) -> None:
        self._model = model
        self._loss = make_loss(recipe)
        self._windows = tf.TensorSpec((None, recipe.batch_size, *model.input_shape[1:]))
        # The optimisers work element by element, so one long vector gets the same update as
        # the separate weights would, for a fraction of the tracing and of the operations.
        self._weights = [weight.value for weight in model.trainable_weights]
        self._vector = keras.Variable(
            _joined(self._weights), dtype=self._loss.dtype, autocast=False
        )
        self._optimizer = make_optimizer(recipe, steps)
        if keras.config.dtype_policy().compute_dtype == "float16":
            self._optimizer = keras.optimizers.LossScaleOptimizer(self._optimizer)
        self._optimizer.build([self._vector])

    def train(self, windows: NDArray, labels: NDArray) -> float:
        """Take a step on each batch in turn, and return the sum of their losses."""
        return float(self._train(tf.constant(windows), tf.constant(labels, tf.int32)))

    def predict(self, windows: NDArray) -> NDArray:
        """Class probabilities, as (batches, batch size, classes)."""
        return np.asarray(self._predict(tf.constant(windows)))

    @cached_property
    def _train(self) -> Callable:
        def train(windows: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
            def step(batch: tf.Tensor, total: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
                loss = self._step(windows[batch], labels[batch])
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
                fn_output_signature=self._loss.dtype,
                parallel_iterations=1,
            )

        return self._traced(predict, self._windows)

    def _traced(self, function: Callable, *specs: tf.TensorSpec) -> Callable:
        with fast_kernels(self._model):
            traced: Callable = tf.function(function, autograph=False).get_concrete_function(*specs)
        return traced

    def _step(self, windows: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            probabilities = self._model(windows, training=True)
            loss = self._loss(tf.one_hot(labels, probabilities.shape[-1]), probabilities)
            loss = sum(
                (tf.cast(tf.reduce_sum(term), loss.dtype) for term in self._model.losses), loss
            )
            scaled = self._optimizer.scale_loss(loss)
        gradients = tape.gradient(scaled, self._weights, unconnected_gradients="zero")
        self._optimizer.apply([_joined(gradients)], [self._vector])

        variables = self._model.trainable_weights
        parts = tf.split(
            self._vector.value, [weight.shape.num_elements() for weight in self._weights]
        )
        for variable, part in zip(variables, parts, strict=True):
            value = tf.reshape(part, variable.shape)
            variable.value.assign(
                variable.constraint(value) if variable.constraint else value, read_value=False
            )
        if any(variable.constraint for variable in variables):
            self._vector.assign(_joined(self._weights))
        return loss


def _joined(tensors: list[tf.Tensor]) -> tf.Tensor:
    return tf.concat([tf.reshape(tensor, [-1]) for tensor in tensors], 0)
