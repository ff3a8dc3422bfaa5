from keras import KerasTensor, layers

from ..recipes import Recipe
from .attention import across_sensors, over_time
from .deepconvlstm import convolutions
from .parts import as_sequence, scaled
from .registry import register


@register(
    "attend-discriminate", paper="Abedin et al., IMWUT 2021", recipe=Recipe("adam", 1e-3, 256, 300)
)
def attend_discriminate(windows: KerasTensor, *, width: float) -> KerasTensor:
    """DeepConvLSTM's convolutions, attention across sensors, two GRUs, and attention over time.

    The authors': every size.
    Our reading: the network alone. Their mixup, centre loss and falling rate are in no recipe.
    """
    x = as_sequence(across_sensors(convolutions(windows, width)))
    for rate in (0.5, 0.25):
        x = layers.GRU(scaled(128, width), return_sequences=True)(layers.Dropout(rate)(x))
    return layers.Dropout(0.5)(over_time(x, layers.Dense(1)(x)))
