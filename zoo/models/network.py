"""From a builder to a whole network: input, scaling, features and classifier."""

import math
import os
import re

import keras
from keras import layers
from numpy.typing import NDArray

from ..datasets.errors import UserError
from ..datasets.sensors import Sensors, checked_sensors
from .registry import Model, locate, resolve


def create_model(
    name: str | os.PathLike[str],
    input_shape: tuple[int, int],
    num_classes: int | None = None,
    *,
    width: float = 1.0,
    include_top: bool = True,
    sensors: Sensors | None = None,
) -> keras.Model:
    """Build an untrained network that maps (time, channels) windows to class probabilities.

    `name` is a zoo name, the JSON file of a searched architecture, or `module:function`.
    `width` multiplies every layer's filters and units. With `include_top=False` the
    network returns its feature vector, and `num_classes` is not needed. `sensors` lists the
    channels of each sensor, for networks that ask; by default, each three in turn.
    """
    if len(input_shape) != 2 or not all(size and size > 0 for size in input_shape):
        raise UserError(f"input_shape must be (time, channels), not {input_shape}.")
    if include_top and (num_classes is None or num_classes < 2):
        raise UserError(f"num_classes must be 2 or more, not {num_classes}.")
    if not 0 < width < math.inf:
        raise UserError(f"width must be above 0, not {width}.")
    classes = num_classes if include_top else None
    return assemble(resolve(locate(os.fspath(name))), input_shape, classes, width, sensors=sensors)


def assemble(
    model: Model,
    input_shape: tuple[int, int],
    num_classes: int | None,
    width: float,
    scaling: tuple[NDArray, NDArray] | None = None,
    sensors: Sensors | None = None,
) -> keras.Model:
    """Wire a builder up. `scaling`, each channel's mean and variance, adds no parameters."""
    x = windows = keras.Input(input_shape, name="windows")
    precise = keras.config.dtype_policy().variable_dtype  # not 16 bits under a mixed policy
    if scaling is not None:
        mean, variance = (values.tolist() for values in scaling)
        x = layers.Normalization(mean=mean, variance=variance, name="scaling", dtype=precise)(x)
    x = model.features(x, width, checked_sensors(sensors, input_shape[1]))
    if not isinstance(x, keras.KerasTensor) or len(x.shape) != 2:
        found = getattr(x, "shape", x)
        raise UserError(
            f"{model.name} must return one feature vector per window, not {found}. "
            "End it with a pooling layer or Flatten."
        )
    if num_classes is not None:
        x = layers.Dense(num_classes, activation="softmax", name="classifier", dtype=precise)(x)
    return keras.Model(windows, x, name="zoo_" + re.sub(r"\W", "_", model.name, flags=re.ASCII))
