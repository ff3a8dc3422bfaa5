from keras import KerasTensor, layers

from ..recipes import ADADELTA
from .lstm import recurrent_top
from .parts import as_image, as_sequence, fitting, normalised, pool_time, scaled
from .registry import register


@register("hybrid", paper="Li et al., Sensors 18(2), 2018", recipe=ADADELTA)
def hybrid(windows: KerasTensor, *, width: float) -> KerasTensor:
    """One convolution along time, shared by all channels, then two LSTMs and a dense layer.

    The authors': 50 filters with a kernel of 11, a pool of 2, 600 units twice, then 512.
    Our reading: plain sigmoid gates, and a softmax layer where the paper fits an SVM afterwards.
    """
    x = normalised(as_image(windows))
    x = layers.Conv2D(scaled(50, width), (fitting(11, x), 1), activation="relu")(x)
    return recurrent_top(as_sequence(pool_time(x, 2)), width)
