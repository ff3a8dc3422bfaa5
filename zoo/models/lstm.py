from keras import KerasTensor, layers

from ..recipes import ADADELTA
from .parts import as_image, as_sequence, normalised, scaled
from .registry import register


@register("lstm", paper="Li et al., Sensors 18(2), 2018", recipe=ADADELTA)
def lstm(windows: KerasTensor, *, width: float) -> KerasTensor:
    """Two LSTMs over the raw samples, then a dense layer.

    The authors': one batch normalisation for the whole window, 600 units twice, then 512.
    Our reading: plain sigmoid gates, and a softmax layer where the paper fits an SVM afterwards.
    """
    x = normalised(as_image(windows))
    return recurrent_top(as_sequence(x), width)


def recurrent_top(sequence: KerasTensor, width: float) -> KerasTensor:
    """The layers that the paper's LSTM and hybrid networks have in common."""
    x = layers.LSTM(scaled(600, width), return_sequences=True)(sequence)
    x = layers.LSTM(scaled(600, width))(x)
    return layers.Dense(scaled(512, width), activation="relu")(x)
