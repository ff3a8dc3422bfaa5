from keras import KerasTensor, layers

from ..recipes import SLOW_ADAM
from .parts import as_image, normalised, scaled
from .registry import register


@register("cnn2d", paper="Jeong et al., JAMET 47(3), 2023", recipe=SLOW_ADAM)
def cnn2d(windows: KerasTensor, *, width: float) -> KerasTensor:
    """The window as an image, through two pairs of convolutions and a dense layer.

    The authors': the outline, and a total of 2,073,542 parameters at 144 x 108.
    Our reading: the sizes that reach that total, 32 filters of 5 x 5 and 64 of 3 x 3. The dense
    layer leaks, since with so many inputs all its plain ReLUs die under the common recipe.
    """
    x = as_image(windows)
    for filters, kernel in ((32, 5), (64, 3)):
        for _ in range(2):
            x = layers.Conv2D(scaled(filters, width), kernel, padding="same")(x)
            x = layers.ReLU()(normalised(x))
        x = layers.MaxPooling2D([min(2, size) for size in x.shape[1:3]])(x)
    return layers.Dense(scaled(32, width), activation="leaky_relu")(layers.Flatten()(x))
