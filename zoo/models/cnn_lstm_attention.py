from keras import KerasTensor, layers

from ..recipes import SLOW_ADAM
from .attention import over_time
from .parts import fitting, normalised, scaled
from .registry import register


@register("cnn-lstm-attention", paper="Jeong et al., JAMET 47(3), 2023", recipe=SLOW_ADAM)
def cnn_lstm_attention(windows: KerasTensor, *, width: float) -> KerasTensor:
    """Two convolutions that mix the channels, an LSTM, and attention over time with many hops.

    The authors': the outline, dropout of 0.25 and a total of 115,622 parameters at 144 x 108.
    Our reading: every size, chosen to reach that total. 64 and 128 filters with kernels of
    5 and 3, 32 LSTM units, attention of length 64 with 30 hops, and 32 dense units.
    """
    x = front_end(windows, 32, width)
    scores = layers.Dense(scaled(64, width), activation="tanh", use_bias=False)(x)
    scores = layers.Dense(scaled(30, width), use_bias=False)(scores)
    return layers.Dense(scaled(32, width), activation="relu")(over_time(x, scores))


def front_end(windows: KerasTensor, units: int, width: float) -> KerasTensor:
    x = windows
    for filters, kernel in ((64, 5), (128, 3)):
        x = layers.Conv1D(scaled(filters, width), fitting(kernel, x))(x)
        x = layers.ReLU()(normalised(x))
    # One mask for all steps, as the LSTM's own `dropout` has, but this keeps its fast kernels.
    return layers.LSTM(scaled(units, width), return_sequences=True)(
        layers.SpatialDropout1D(0.25)(x)
    )
