"""Per-window standardisation that passes on what it takes out."""

from typing import Any

import keras
from keras import ops

EPSILON = 1e-6


@keras.saving.register_keras_serializable(package="zoo")
class StandardiseWindow(keras.layers.Layer):
    """Gives each channel's shape over time, and a vector of its mean and log deviation.

    Posture lies in the means and vigour in the deviations, so neither has to be relearnt by
    convolutions. The deviations span orders of magnitude: keep this layer in float.
    """

    def call(self, windows: Any) -> tuple[Any, Any]:
        mean, variance = ops.moments(
            ops.cast(windows, self.variable_dtype), axes=[1], keepdims=True
        )
        deviation = ops.sqrt(variance + EPSILON)
        statistics = ops.concatenate([mean[:, 0], ops.log(deviation[:, 0])], axis=-1)
        shapes = (windows - mean) / deviation
        return ops.cast(shapes, self.compute_dtype), ops.cast(statistics, self.compute_dtype)

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[tuple[int, ...], ...]:
        return shape, (shape[0], 2 * shape[2])
