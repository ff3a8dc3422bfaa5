from keras import KerasTensor, layers

from ..recipes import Recipe
from .attention import Gain, across_sensors, over_time
from .parts import as_image, as_sequence, normalised, scaled
from .registry import register


@register("tinyhar", paper="Zhou et al., ISWC 2022", recipe=Recipe("adam", 1e-3, 256, 150))
def tinyhar(windows: KerasTensor, *, width: float) -> KerasTensor:
    """Four convolutions along time, attention across sensors, an LSTM, and attention over time.

    The authors': every size.
    Our reading: padding for windows under 25 samples, and a constant rate in the paper's recipe.
    """
    filters, units = scaled(20, width), scaled(40, width)
    padding = "valid" if windows.shape[1] >= 25 else "same"
    x = as_image(windows)
    for stride in (1, 2, 1, 2):
        x = normalised(layers.Conv2D(filters, (5, 1), (stride, 1), padding, activation="relu")(x))
    x = as_sequence(layers.Dropout(0.1)(across_sensors(x)))
    x = layers.LSTM(units, return_sequences=True)(layers.Dense(units, activation="relu")(x))
    scores = layers.Dense(1, use_bias=False)(layers.Dense(units, activation="tanh")(x))
    last = layers.Flatten()(layers.Cropping1D((x.shape[1] - 1, 0))(x))
    return layers.Add()([last, Gain()(over_time(x, scores))])
