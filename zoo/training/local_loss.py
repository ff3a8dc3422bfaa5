"""Training with local error signals, after Nøkland and Eidnes (2019).

Each block learns from a loss of its own, and is updated before the next block runs, so that only
one block's activations are held at a time.
"""

import math
from itertools import cycle

import keras
import tensorflow as tf
from keras import layers

from ..recipes import Recipe
from .descent import Descent, make_loss

# The weights of the prediction loss and of the similarity loss.
LOSSES = {"pred": (1.0, 0.0), "sim": (0.0, 1.0), "predsim": (0.01, 0.99)}
MAX_HEAD_INPUTS = 4096


def similarity(x: tf.Tensor) -> tf.Tensor:
    """The correlation of each pair of examples. A map counts by each filter's deviation."""
    if len(x.shape) > 2 and x.shape[-1] > 3 and x.shape[1] > 1:
        positions = math.prod(x.shape[1:-1])
        _, variance = tf.nn.moments(x, list(range(1, len(x.shape) - 1)))
        x = tf.sqrt(variance * (positions / (positions - 1)) + 1e-8)
    x = tf.reshape(x, (x.shape[0], -1))
    x = tf.math.l2_normalize(x - tf.reduce_mean(x, axis=1, keepdims=True), axis=1)
    return tf.matmul(x, x, transpose_b=True)


class LocalLosses:
    """For a plain chain of layers, in which each dropout ends a block and so does the last."""

    def __init__(self, model: keras.Model, recipe: Recipe, steps: int, name: str) -> None:
        self._loss, self._shares = make_loss(recipe), LOSSES[name]
        self.blocks: list[list[keras.Layer]] = [[]]
        for layer in model.layers[1:]:
            self.blocks[-1].append(layer)
            if isinstance(layer, layers.Dropout):
                self.blocks.append([])
        classes = model.output_shape[-1]
        self._heads = [self._head(b[-1].output.shape[1:], classes) for b in self.blocks[:-1]]
        self._descents = [
            Descent(
                [w for layer in (*block, *head) for w in layer.trainable_weights], recipe, steps
            )
            for block, head in zip(self.blocks, [*([h] for h in self._heads), []], strict=True)
        ]
        self.variables = [v for part in (*self._heads, *self._descents) for v in part.variables]

    def step(self, windows: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        """Returns the classifier's loss. `labels` are one-hot."""
        x, updates = windows, list[tf.Operation]()
        for number, descent in enumerate(self._descents):

            def block_loss(number: int = number) -> tf.Tensor:
                nonlocal x
                for layer in self.blocks[number]:
                    x = layer(x, training=True)
                return self._error(number, x, labels)

            with tf.control_dependencies(updates):  # or all forward passes could run first
                x = tf.stop_gradient(x)
            loss, updates = descent.step(block_loss)
        return loss

    def _error(self, block: int, output: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        if block == len(self._heads):
            return self._loss(labels, output)
        found, (pred, sim) = self._heads[block](output), self._shares
        error = pred * self._loss(labels, found["pred"]) if pred else 0.0
        if sim:
            alike = similarity(tf.cast(found["sim"], self._loss.dtype))
            gap = alike - similarity(tf.cast(labels, alike.dtype))
            error += sim * tf.reduce_mean(tf.square(gap))
        return error

    def _head(self, shape: tuple[int, ...], classes: int) -> keras.Model:
        maps, outputs = keras.Input(shape), {}
        if self._shares[0]:
            pool, axes = [1, 1], cycle((0, 1))
            while pool != list(shape[:2]) and (
                (shape[0] // pool[0]) * (shape[1] // pool[1]) * shape[2] > MAX_HEAD_INPUTS
            ):
                axis = next(axes)
                pool[axis] = min(2 * pool[axis], shape[axis])
            features = layers.Flatten()(layers.AveragePooling2D(pool)(maps))
            outputs["pred"] = layers.Dense(classes, "softmax", kernel_initializer="zeros")(features)
        if self._shares[1]:
            outputs["sim"] = layers.Conv2D(shape[-1], 3, padding="same", use_bias=False)(maps)
        return keras.Model(maps, outputs)
