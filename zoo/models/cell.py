"""The searched cell, which both spaces share: along time alone, or across time and channels."""

import re
from collections.abc import Callable

from keras import KerasTensor, layers

from .architecture import Architecture
from .parts import normalised

# Given a map, a kernel size and a dilation rate.
Convolve = Callable[[KerasTensor, tuple[int, ...], int], KerasTensor]

_POOLS = {
    "avgpool": (layers.AveragePooling1D, layers.AveragePooling2D),
    "maxpool": (layers.MaxPooling1D, layers.MaxPooling2D),
}


def cell(architecture: Architecture, inputs: list[KerasTensor], convolve: Convolve) -> KerasTensor:
    states = list(inputs)
    for node in architecture.cell:
        states.append(
            layers.Add()([operate(name, states[state], convolve) for name, state in node])
        )
    outputs = [states[state] for state in architecture.outputs]
    return layers.Concatenate()(outputs) if len(outputs) > 1 else outputs[0]


def operate(name: str, x: KerasTensor, convolve: Convolve) -> KerasTensor:
    """Apply an operation such as `conv5x1` or `maxpool3`. All keep the map's size."""
    kind = re.split(r"\d", name)[0]
    size = tuple(map(int, re.findall(r"\d+", name)))
    if kind == "identity":
        return x
    if kind in _POOLS:
        return _POOLS[kind][len(size) - 1](size, strides=1, padding="same")(x)
    return normalised(convolve(layers.ReLU()(x), size, 2 if kind == "dilated" else 1))
