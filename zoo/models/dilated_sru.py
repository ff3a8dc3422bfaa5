from keras import KerasTensor, layers

from ..recipes import RMSPROP
from .parts import as_image, as_sequence, scaled
from .registry import register
from .sru import SRU


@register("dilated-sru", paper="after Xi et al., 2018", recipe=RMSPROP)
def dilated_sru(windows: KerasTensor, *, width: float) -> KerasTensor:
    """One plain and three dilated convolutions across time and channels, then two SRUs.

    The authors': that outline only. Our reading: every size. 64 filters of 3 x 3, dilated
    2, 4 and 8 times along time, and 128 units twice, each after dropout of 0.5.
    """
    x = as_image(windows)
    for dilation in (1, 2, 4, 8):
        x = layers.Conv2D(
            scaled(64, width), 3, padding="same", dilation_rate=(dilation, 1), activation="relu"
        )(x)
    x = SRU(scaled(128, width), return_sequences=True)(layers.Dropout(0.5)(as_sequence(x)))
    return SRU(scaled(128, width))(layers.Dropout(0.5)(x))
