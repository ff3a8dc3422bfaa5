from keras import KerasTensor, layers

from ..recipes import SLOW_ADAM
from .cnn_lstm_attention import front_end
from .parts import scaled
from .registry import register


@register("cnn-lstm", paper="Jeong et al., JAMET 47(3), 2023", recipe=SLOW_ADAM)
def cnn_lstm(windows: KerasTensor, *, width: float) -> KerasTensor:
    """Two convolutions that mix the channels, an LSTM, and two dense layers on all its steps.

    The authors': the outline, and a total of 758,214 parameters at 144 x 108.
    Our reading: every size, chosen to reach that total: 128 LSTM units, and 32 dense units twice.
    """
    x = layers.Flatten()(front_end(windows, 128, width))
    for _ in range(2):
        x = layers.Dense(scaled(32, width), activation="relu")(x)
    return x
