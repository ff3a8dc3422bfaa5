"""DeepSense, as a classifier and as a regressor with an output for each interval."""

import math
from typing import Any

import keras
from keras import KerasTensor, layers, ops

from ..datasets.errors import UserError
from ..datasets.sensors import Sensors, checked_sensors
from ..recipes import Recipe
from .fourier import FourierIntervals
from .parts import as_sequence, normalised, scaled
from .registry import register

INTERVAL = 10
SHORTEST_INTERVAL = 7  # three unpadded kernels of 3 need this many frequencies


@register("deepsense", paper="Yao et al., WWW 2017", recipe=Recipe("adam", 1e-4, 64, 100))
def deepsense(windows: KerasTensor, *, width: float, sensors: Sensors) -> KerasTensor:
    """Convolutions over each interval's spectrum, per sensor and then across, and two GRUs.

    The authors': every size, and intervals of 10 samples.
    Our reading: a merge kernel spans two neighbouring sensors however many there are, and the
    samples before the first whole interval are dropped. No noisy copies or weight penalty.
    """
    return layers.GlobalAveragePooling1D()(_intervals(windows, width, sensors, INTERVAL))


def create_regressor(
    input_shape: tuple[int, int],
    outputs: int,
    *,
    interval: int = INTERVAL,
    sensors: Sensors | None = None,
    width: float = 1.0,
) -> keras.Model:
    """A network from (time, channels) to (time / interval, outputs), to train with `fit`."""
    if interval < SHORTEST_INTERVAL or input_shape[0] % interval:
        raise UserError(
            f"interval must be {SHORTEST_INTERVAL} or more and divide the window's "
            f"{input_shape[0]} samples, not {interval}."
        )
    windows = keras.Input(input_shape, name="windows")
    features = _intervals(windows, width, checked_sensors(sensors, input_shape[1]), interval)
    return keras.Model(windows, layers.Dense(outputs)(features), name="deepsense_regressor")


@keras.saving.register_keras_serializable(package="zoo")
def gaussian_nll(targets: Any, predictions: Any) -> Any:
    """The negative log-likelihood of each prediction under its target's Gaussian.

    The last axis of `targets` holds the d means, and then the d x d covariance, row by row.
    """
    size = predictions.shape[-1]
    error = ops.expand_dims(predictions - targets[..., :size], -1)
    covariance = ops.reshape(targets[..., size:], (-1, predictions.shape[1], size, size))
    distance = ops.sum(error * ops.solve(covariance, error), axis=(-2, -1))
    return (distance + ops.logdet(covariance) + size * math.log(2 * math.pi)) / 2


def _intervals(windows: KerasTensor, width: float, sensors: Sensors, interval: int) -> KerasTensor:
    filters, time = scaled(64, width), windows.shape[1]
    if time < interval:
        windows = layers.ZeroPadding1D((interval - time, 0))(windows)
    elif time % interval:
        windows = layers.Cropping1D((time % interval, 0))(windows)

    def convolve(x: KerasTensor, kernel: int, padding: str, *, drop: bool) -> KerasTensor:
        x = layers.SpatialDropout2D(0.2)(x) if drop else x
        return layers.ReLU()(normalised(layers.Conv2D(filters, (1, kernel), padding=padding)(x)))

    branches = []
    for channels in sensors:
        x = FourierIntervals(list(channels), interval)(windows)
        for layer in range(3):
            x = convolve(x, 3, "valid", drop=layer > 0)
        branches.append(layers.Reshape((x.shape[1], 1, -1))(x))
    _, intervals, frequencies, _ = x.shape
    x = layers.Concatenate(axis=2)(branches) if len(branches) > 1 else branches[0]

    # A kernel over two sensors is one over each sensor's filters and those of the next.
    by_sensor, rows = x.shape[1:], (intervals * len(sensors), frequencies, filters)
    for kernel in (8, 6, 4):
        following = layers.Cropping2D(((0, 0), (1, 0)))(layers.ZeroPadding2D(((0, 0), (0, 1)))(x))
        x = layers.Concatenate()([layers.Reshape(rows)(part) for part in (x, following)])
        x = layers.Reshape(by_sensor)(convolve(x, kernel, "same", drop=True))

    x = as_sequence(x)
    for _ in range(2):
        x = layers.GRU(scaled(120, width), return_sequences=True, reset_after=False)(x)
        x = layers.Dropout(0.5)(x)
    return x
