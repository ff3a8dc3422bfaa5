"""Models as users write them, good and bad."""

import os

import keras
from keras import layers


def tiny(windows, *, width):
    x = layers.Conv1D(round(32 * width), 3, strides=2, activation="relu")(windows)
    x = layers.Dropout(0.1)(layers.BatchNormalization(momentum=0.9)(x))
    return layers.GlobalAveragePooling1D()(x)


def unscalable(windows):
    return layers.GlobalAveragePooling1D()(windows)


def broken(windows, *, width):
    raise RuntimeError("no such layer")


def diverging(windows, *, width):
    return layers.GlobalAveragePooling1D()(keras.ops.log(layers.Dense(4)(windows)))


def crashing(windows, *, width):
    """Builds when it is only inspected, and takes its process down when it is to be trained."""
    if not isinstance(windows._keras_history.operation, layers.InputLayer):
        os._exit(1)
    return tiny(windows, width=width)


def _once():
    """True the first time, in whichever process."""
    try:
        open(os.environ["ZOO_TEST_MARK"], "x").close()  # noqa: PTH123
    except FileExistsError:
        return False
    return True


def crashing_once(windows, *, width):
    return (crashing if windows.name != "windows" and _once() else tiny)(windows, width=width)


def greedy(windows, *, width):
    """Asks for more memory than there is, when it is to be trained."""
    if windows.name != "windows":
        keras.ops.ones((2**25, 2**25))
    return tiny(windows, width=width)
