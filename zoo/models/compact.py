"""Networks of the compact space: the searched cell along time, with the channels mixed."""

from keras import KerasTensor, layers

from .architecture import Architecture
from .attention import over_time
from .cell import cell
from .parts import normalised, scaled
from .standardise import StandardiseWindow

SHORTEST = 4  # no stride leaves fewer time steps than this


def build(architecture: Architecture, windows: KerasTensor, width: float) -> KerasTensor:
    """A strided stem, convolutions that halve the length, the cell, and a head."""
    settings = architecture.settings
    filters = scaled(settings["filters"], width)
    kind = layers.SeparableConv1D if settings["convolution"] == "separable" else layers.Conv1D

    def convolve(x: KerasTensor, size: tuple[int, ...], dilation: int) -> KerasTensor:
        return kind(filters, size, padding="same", dilation_rate=dilation, use_bias=False)(x)

    def shorten(x: KerasTensor, layer: type, size: int, stride: int) -> KerasTensor:
        return normalised(layer(filters, size, _fitting(stride, x), "same", use_bias=False)(x))

    x, passed_on = windows, []
    if settings["statistics"] != "none":
        x, statistics = StandardiseWindow(autocast=False)(x)
        statistics = normalised(statistics)
        if settings["statistics"] == "dense":
            statistics = layers.Dense(2 * filters, activation="relu")(statistics)
        passed_on = [statistics]

    x = shorten(x, layers.Conv1D, settings["stem_kernel"], settings["stem_stride"])
    for _ in range(settings["halvings"]):
        before, x = x, shorten(layers.ReLU()(x), kind, 5, 2)
    skipped = layers.MaxPooling1D(_fitting(2, before), padding="same")(before)
    x = layers.ReLU()(cell(architecture, [skipped, x], convolve))
    features = [*_head(settings["head"], x, filters), *passed_on]
    x = layers.Concatenate()(features) if len(features) > 1 else features[0]
    if settings["statistics"] == "joint":  # what a shape means can depend on the posture
        x = layers.Dense(2 * filters, activation="relu")(x)
    return x


def _fitting(stride: int, x: KerasTensor) -> int:
    return int(max(1, min(stride, x.shape[1] // SHORTEST)))


def _head(head: str, x: KerasTensor, units: int) -> list[KerasTensor]:
    if head == "gru":
        return [layers.GRU(units)(x)]
    if head == "bilstm":
        return [layers.Bidirectional(layers.LSTM(scaled(units, 0.5)))(x)]
    if head == "attention":
        return [over_time(x, layers.Dense(1, use_bias=False)(x))]
    average = layers.GlobalAveragePooling1D()(x)
    return [average] if head == "average" else [average, layers.GlobalMaxPooling1D()(x)]
