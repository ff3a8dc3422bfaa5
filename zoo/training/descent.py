"""Gradient descent on a set of weights, with Keras's own optimisers."""

from collections.abc import Callable

import keras
import tensorflow as tf

from ..recipes import Recipe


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


class Descent:
    """Updates its weights as one long vector.

    The optimisers work element by element, so the vector gets the same update as the separate
    weights would, for a fraction of the tracing and of the operations.
    """

    def __init__(self, weights: list[keras.Variable], recipe: Recipe, steps: int) -> None:
        self._weights, self._values = weights, [weight.value for weight in weights]
        policy = keras.config.dtype_policy()
        self._vector = keras.Variable(
            _joined(self._values), dtype=policy.variable_dtype, autocast=False
        )
        self._optimizer = make_optimizer(recipe, steps)
        if policy.compute_dtype == "float16":
            self._optimizer = keras.optimizers.LossScaleOptimizer(self._optimizer)
        self._optimizer.build([self._vector])

    @property
    def variables(self) -> list[keras.Variable]:
        """Its own state, which does not include the weights."""
        return [self._vector, *self._optimizer.variables]

    def step(self, compute_loss: Callable[[], tf.Tensor]) -> tuple[tf.Tensor, list[tf.Operation]]:
        """The loss, and the operations that move the weights against its gradient."""
        with tf.GradientTape() as tape:
            loss = compute_loss()
            scaled = self._optimizer.scale_loss(loss)
        gradients = tape.gradient(scaled, self._values, unconnected_gradients="zero")
        self._optimizer.apply([_joined(gradients)], [self._vector])

        parts = tf.split(self._vector.value, [value.shape.num_elements() for value in self._values])
        updates = []
        for weight, part in zip(self._weights, parts, strict=True):
            value = tf.reshape(part, weight.shape)
            value = weight.constraint(value) if weight.constraint else value
            updates.append(weight.value.assign(value, read_value=False))
        if any(weight.constraint for weight in self._weights):
            self._vector.assign(_joined(self._values))
        return loss, updates


def _joined(tensors: list[tf.Tensor]) -> tf.Tensor:
    return tf.concat([tf.reshape(tensor, [-1]) for tensor in tensors], 0)


class Backpropagation:
    """The usual rule: one loss, whose gradient reaches every weight."""

    def __init__(self, model: keras.Model, recipe: Recipe, steps: int) -> None:
        self._model, self._loss = model, make_loss(recipe)
        self._descent = Descent(model.trainable_weights, recipe, steps)
        self.variables = self._descent.variables

    def step(self, windows: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        """`labels` are one-hot."""

        def loss() -> tf.Tensor:
            error = self._loss(labels, self._model(windows, training=True))
            penalties = (tf.cast(tf.reduce_sum(term), error.dtype) for term in self._model.losses)
            return sum(penalties, error)

        return self._descent.step(loss)[0]
