"""One convolutional network under four names, which differ only in how it learns."""

from keras import KerasTensor, layers

from ..recipes import Recipe
from .parts import as_image, normalised, scaled
from .registry import register

PAPER = "after Teng et al., IEEE Sensors Journal, 2020"
RECIPE = Recipe("adam", learning_rate=1e-3, batch_size=200, epochs=500)
BLOCKS = ((128, 2), (256, 3), (384, 2))  # filters, and the stride along time


@register("local-error-cnn", paper=PAPER, recipe=RECIPE, local_loss="predsim")
@register("local-error-cnn-pred", paper=PAPER, recipe=RECIPE, local_loss="pred")
@register("local-error-cnn-sim", paper=PAPER, recipe=RECIPE, local_loss="sim")
@register("local-error-cnn-backprop", paper=PAPER, recipe=RECIPE)
def local_error_cnn(windows: KerasTensor, *, width: float, blocks: int = 3) -> KerasTensor:
    """Blocks of a convolution along time, batch normalisation, ReLU and dropout.

    The authors': 128, 256 and 384 filters with a kernel of 6, and dropout of 0.5.
    Our reading: padding and strides that suit any window, and further blocks like the third.
    """
    x = as_image(windows)
    for filters, stride in (*BLOCKS, *[(384, 1)] * (blocks - 3))[:blocks]:
        x = layers.Conv2D(scaled(filters, width), (6, 1), (stride, 1), "same")(x)
        x = layers.Dropout(0.5)(layers.ReLU()(normalised(x)))
    return layers.Flatten()(x)
