from keras import KerasTensor, layers

from ..recipes import RMSPROP
from .parts import as_image, as_sequence, scaled
from .registry import register


@register("deepconvlstm", paper="Ordóñez and Roggen, Sensors 16(1), 2016", recipe=RMSPROP)
def deepconvlstm(windows: KerasTensor, *, width: float) -> KerasTensor:
    """Four convolutions along time, shared by all channels, then two LSTMs.

    The authors': 64 filters with a kernel of 5, unpadded, and 128 units twice.
    Our reading: dropout of 0.5 before each LSTM and the classifier, no peepholes, and padding
    for windows under 17 samples, which the four kernels would use up.
    """
    x = convolutions(windows, width)
    x = layers.LSTM(scaled(128, width), return_sequences=True)(layers.Dropout(0.5)(as_sequence(x)))
    x = layers.LSTM(scaled(128, width))(layers.Dropout(0.5)(x))
    return layers.Dropout(0.5)(x)


def convolutions(windows: KerasTensor, width: float) -> KerasTensor:
    padding = "valid" if windows.shape[1] >= 17 else "same"
    x = as_image(windows)
    for _ in range(4):
        x = layers.Conv2D(scaled(64, width), (5, 1), padding=padding, activation="relu")(x)
    return x
