"""What one window costs a Keras model, counted from its layers.

A multiply-add is 2 FLOPs. Per value, ReLU costs 1, a sigmoid 4, tanh 5 and softmax 5. Biases
are not counted, nor are layers that only move or drop values.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import keras
from keras import layers

from ..jobs.job import Costs
from .sru import SRU

Shape = tuple[int, ...]  # without the batch axis

ACTIVATION_FLOPS = {"linear": 0, "relu": 1, "relu6": 1, "leaky_relu": 2, "sigmoid": 4, "elu": 4}
ACTIVATION_FLOPS |= {"tanh": 5, "softmax": 5, "silu": 5}


class Call(NamedTuple):
    """One use of a layer."""

    layer: Any
    inputs: list[Shape]
    output: Shape

    @property
    def size(self) -> int:
        return math.prod(self.output)

    @property
    def positions(self) -> int:
        return math.prod(self.output[:-1])


def count_costs(model: keras.Model) -> Costs:
    """A layer that cannot be costed is named in `uncosted`, and then there is no FLOP count."""
    flops, activations, uncosted = 0, 0, set()
    for call in _calls(model):
        if not isinstance(call.layer, _VIEWS):
            activations += call.size
        try:
            flops += _flops(call)
        except KeyError:
            uncosted.add(type(call.layer).__name__)
    return Costs(
        model.count_params(), None if uncosted else flops, activations, tuple(sorted(uncosted))
    )


def _calls(model: keras.Model) -> Iterator[Call]:
    """Every use of a layer between the model's inputs and its outputs, in order."""
    for depth in sorted(model._nodes_by_depth, reverse=True):  # Keras has no public form of this
        for node in model._nodes_by_depth[depth]:
            if isinstance(node.operation, keras.Sequential):
                yield from _calls(keras.Model(node.operation.inputs, node.operation.outputs))
            elif isinstance(node.operation, keras.Function):
                yield from _calls(node.operation)
            else:
                inputs = [tuple(tensor.shape[1:]) for tensor in node.input_tensors]
                yield Call(node.operation, inputs, tuple(node.outputs[0].shape[1:]))


def _flops(call: Call) -> int:
    layer = call.layer
    flops = _FLOPS[type(layer)](call)
    if hasattr(layer, "activation") and not isinstance(layer, layers.RNN):
        flops += ACTIVATION_FLOPS[layer.activation.__name__] * call.size
    return flops


def _kernels(call: Call) -> int:
    """Each weight of each kernel is used once per output position."""
    kernels = (weight for weight in call.layer.weights if weight.name.endswith("kernel"))
    return 2 * call.positions * sum(math.prod(kernel.shape) for kernel in kernels)


def _recurrent(gates: int, per_unit: int) -> Callable[[Call], int]:
    def flops(call: Call) -> int:
        (time, features), units = call.inputs[0], call.layer.units
        return int(time * units * (2 * gates * (features + units) + per_unit))

    return flops


def _bidirectional(call: Call) -> int:
    halves = (call.layer.forward_layer, call.layer.backward_layer)
    return sum(_flops(call._replace(layer=half)) for half in halves)


def _sru(call: Call) -> int:
    """Two sigmoids, a tanh, and 8 operations to mix the gates."""
    return int(call.inputs[0][0] * (2 * math.prod(call.layer.kernel.shape) + 21 * call.layer.units))


def _dot(call: Call) -> int:
    axes = call.layer.axes
    axis = axes if isinstance(axes, int) else axes[0]
    return 2 * call.size * (0, *call.inputs[0])[axis]


def _pool(call: Call) -> int:
    return call.size * int(math.prod(call.layer.pool_size))


def _per_value(flops: int) -> Callable[[Call], int]:
    return lambda call: flops * call.size


_VIEWS = (layers.InputLayer, layers.Reshape, layers.Flatten, layers.Identity)
_MOVES = (
    layers.Permute,
    layers.Concatenate,
    layers.ZeroPadding1D,
    layers.ZeroPadding2D,
    layers.Cropping1D,
)
_DROPS = (layers.Dropout, layers.SpatialDropout1D, layers.SpatialDropout2D, layers.GaussianNoise)
_LINEAR = (
    layers.Dense,
    layers.Conv1D,
    layers.Conv2D,
    layers.SeparableConv1D,
    layers.SeparableConv2D,
    layers.DepthwiseConv1D,
    layers.DepthwiseConv2D,
)
_POOLS = (
    layers.MaxPooling1D,
    layers.MaxPooling2D,
    layers.AveragePooling1D,
    layers.AveragePooling2D,
)
_GLOBAL_POOLS = (
    layers.GlobalMaxPooling1D,
    layers.GlobalAveragePooling1D,
    layers.GlobalMaxPooling2D,
    layers.GlobalAveragePooling2D,
)
_MERGES = (layers.Add, layers.Subtract, layers.Multiply, layers.Maximum, layers.Minimum)

_FLOPS: dict[type, Callable[[Call], int]] = {
    **dict.fromkeys((*_VIEWS, *_MOVES, *_DROPS, layers.Activation), _per_value(0)),
    **dict.fromkeys(_LINEAR, _kernels),
    **dict.fromkeys(_POOLS, _pool),
    **dict.fromkeys(_GLOBAL_POOLS, lambda call: math.prod(call.inputs[0])),
    **dict.fromkeys(_MERGES, lambda call: call.size * (len(call.inputs) - 1)),
    **dict.fromkeys((layers.BatchNormalization, layers.Normalization), _per_value(2)),
    layers.LayerNormalization: _per_value(7),
    layers.ReLU: _per_value(ACTIVATION_FLOPS["relu"]),
    layers.LeakyReLU: _per_value(ACTIVATION_FLOPS["leaky_relu"]),
    layers.Softmax: _per_value(ACTIVATION_FLOPS["softmax"]),
    layers.Dot: _dot,
    layers.LSTM: _recurrent(gates=4, per_unit=30),
    layers.GRU: _recurrent(gates=3, per_unit=21),
    layers.Bidirectional: _bidirectional,
    SRU: _sru,
}
