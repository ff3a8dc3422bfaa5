"""Plain one-dimensional CNNs, as OPTConvNet's particle swarm chooses them."""

from keras import KerasTensor, layers

from .architecture import Architecture
from .parts import scaled
from .registry import register

FOUND = Architecture(
    "optconvnet",
    cell=(),
    settings={
        "convolutions": 3,
        "poolings": 2,
        "dense_layers": 3,
        "filters": 48,
        "kernel": 3,
        "stride": 2,
        "activation": "leaky_relu",
        "pool_size": 2,
        "pool_stride": 2,
        "dense_activation": "elu",
        "units": 32,
    },
)


@register("optconvnet", paper="after OPTConvNet")
def optconvnet(windows: KerasTensor, *, width: float) -> KerasTensor:
    """Three strided convolutions and two dense layers.

    The authors': the two-level search. The networks that they found are not known.
    Our reading: this is the best finalist of the search that docs/search.md describes.
    """
    return build(FOUND, windows, width)


def build(architecture: Architecture, windows: KerasTensor, width: float) -> KerasTensor:
    """One set of settings serves all layers of a kind. The classifier counts as a dense layer."""
    settings, x = architecture.settings, windows
    for layer in range(settings["convolutions"]):
        x = layers.Conv1D(
            scaled(settings["filters"], width),
            settings["kernel"],
            settings["stride"],
            "same",
            activation=settings["activation"],
        )(x)
        if layer < settings["poolings"]:
            x = layers.MaxPooling1D(settings["pool_size"], settings["pool_stride"], "same")(x)
    x = layers.Flatten()(x)
    for _ in range(settings["dense_layers"] - 1):
        x = layers.Dense(scaled(settings["units"], width), settings["dense_activation"])(x)
    return x
