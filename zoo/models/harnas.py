from keras import KerasTensor, layers

from .architecture import Architecture
from .cell import cell, operate
from .parts import as_image, as_sequence, normalised, scaled
from .registry import register

REFERENCE = Architecture(
    "harnas",
    cell=(
        (("conv3x1", 0), ("conv5x1", 1)),
        (("conv7x1", 2), ("identity", 0)),
        (("conv3x3", 3), ("conv3x1", 1)),
        (("maxpool3x1", 2), ("conv11x1", 4)),
    ),
    settings={"filters": 40, "bridge": "project"},
)


@register("harnas", paper="after Wang et al., 2021")
def harnas(windows: KerasTensor, *, width: float) -> KerasTensor:
    """A stem, one cell of four nodes across time and channels, and two bidirectional LSTMs.

    The authors': that outline, the 17 operations and about 0.32 M parameters at 30 x 113.
    Our reading: the cell itself, the stem's width, 64 LSTM units, and the projection to two
    filters that bridges cell and LSTM.
    """
    return build(REFERENCE, windows, width)


def build(architecture: Architecture, windows: KerasTensor, width: float) -> KerasTensor:
    """Any network of the paper's space."""
    filters = scaled(architecture.settings["filters"], width)

    def convolve(x: KerasTensor, size: tuple[int, ...], dilation: int) -> KerasTensor:
        layer = layers.Conv2D(filters, size, padding="same", dilation_rate=dilation, use_bias=False)
        return layer(x)

    stem = normalised(
        layers.Conv2D(3 * filters, 3, padding="same", use_bias=False)(as_image(windows))
    )
    x = cell(architecture, [operate("conv1x1", stem, convolve) for _ in range(2)], convolve)
    if architecture.settings["bridge"] == "project":
        x = normalised(layers.Conv2D(2, 1, use_bias=False)(layers.ReLU()(x)))
    elif architecture.settings["bridge"] == "mean":
        x = layers.AveragePooling2D((1, x.shape[2]))(x)
    x = layers.Bidirectional(layers.LSTM(scaled(64, width), return_sequences=True))(as_sequence(x))
    return layers.Bidirectional(layers.LSTM(scaled(64, width)))(x)
