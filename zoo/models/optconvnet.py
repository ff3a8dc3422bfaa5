"""Plain one-dimensional CNNs, as OPTConvNet's particle swarm chooses them."""

from keras import KerasTensor, layers

from .architecture import Architecture
from .parts import scaled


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
