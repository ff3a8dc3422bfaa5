from keras import KerasTensor, layers

from ..recipes import ADADELTA
from .parts import as_image, fitting, normalised, pool_time, scaled
from .registry import register


@register("cnn1d", paper="Li et al., Sensors 18(2), 2018", recipe=ADADELTA)
def cnn1d(windows: KerasTensor, *, width: float) -> KerasTensor:
    """Three convolutions along time, shared by all channels, then a dense layer.

    The authors': 50, 40 and 30 filters, kernels of 11, 10 and 6, pools of 2 and 3, 1,000 units.
    Our reading: those kernels need 64 samples, so shorter windows get 5, 5 and 3, and windows
    under 30 samples get 3. A softmax layer classifies, where the paper fits an SVM afterwards.
    """
    time = windows.shape[1]
    kernels = (11, 10, 6) if time >= 64 else (5, 5, 3) if time >= 30 else (3, 3, 3)
    x = normalised(as_image(windows))
    for filters, kernel, pool in zip((50, 40, 30), kernels, (2, 3, None), strict=True):
        x = layers.Conv2D(scaled(filters, width), (fitting(kernel, x), 1), activation="relu")(x)
        if pool:
            x = pool_time(x, pool)
    return layers.Dense(scaled(1000, width), activation="relu")(layers.Flatten()(x))
