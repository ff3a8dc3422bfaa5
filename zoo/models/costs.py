"""What one window costs a Keras model, counted from its layers.

A multiply-add is 2 FLOPs. Per value, ReLU costs 1, a sigmoid 4, tanh 5 and softmax 5. Biases
are not counted, nor are layers that only move or drop values.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import keras
from keras import KerasTensor, layers

from .attention import Gain, MixSensors
from .blueprint import Costs
from .fourier import FourierIntervals
from .sru import SRU
from .standardise import StandardiseWindow

Shape = tuple[int, ...]  # without the batch axis

ACTIVATION_FLOPS = {"linear": 0, "relu": 1, "relu6": 1, "leaky_relu": 2, "sigmoid": 4, "elu": 4}
ACTIVATION_FLOPS |= {"tanh": 5, "softmax": 5, "silu": 5}


class Call(NamedTuple):
    """One use of a layer."""

    layer: Any
    reads: list[KerasTensor]
    writes: list[KerasTensor]

    @property
    def shape(self) -> Shape:
        """Of the first input."""
        return tuple(self.reads[0].shape[1:])

    @property
    def size(self) -> int:
        """Of the first output."""
        return _values(self.writes[:1])


def count_costs(model: keras.Model, *, mac_as_printed: bool = False) -> Costs:
    """A layer that cannot be costed is named in `uncosted`, and then there is no FLOP count.

    `mac_as_printed` follows the HARNAS paper's Eq. 14, which reads an input for every multiply.
    """
    calls = list(_calls(model))
    flops, mac, activations, uncosted = 0, 0, 0, set()
    for call in calls:
        try:
            flops += _flops(call)
        except KeyError:
            uncosted.add(type(call.layer).__name__)
        if not isinstance(call.layer, _VIEWS):
            reads = _values(call.reads)
            if mac_as_printed and isinstance(call.layer, layers.Conv1D | layers.Conv2D):
                reads *= math.prod(call.layer.kernel_size) * call.layer.filters
            weights = sum(math.prod(weight.shape) for weight in getattr(call.layer, "weights", ()))
            mac += reads + weights + _values(call.writes)
            activations += _values(call.writes)
    ram = 4 * _peak_values(calls)
    flop_count = None if uncosted else flops
    return Costs(model.count_params(), flop_count, mac, ram, activations, tuple(sorted(uncosted)))


def _values(tensors: Iterable[KerasTensor]) -> int:
    return sum(math.prod(tensor.shape[1:]) for tensor in tensors)


def _peak_values(calls: list[Call]) -> int:
    """Layers run in order, none in place, and a tensor is freed after its last reader."""
    last_read = {id(tensor): step for step, call in enumerate(calls) for tensor in call.reads}
    peak = 0
    live: list[KerasTensor] = []
    for step, call in enumerate(calls):
        live = [tensor for tensor in live if last_read.get(id(tensor), 0) >= step]
        peak = max(
            peak, _values(live) + (0 if isinstance(call.layer, _VIEWS) else _values(call.writes))
        )
        live += call.writes
    return peak


def _calls(model: keras.Model) -> Iterator[Call]:
    """Every use of a layer between the model's inputs and its outputs, in order."""
    if isinstance(model, keras.Sequential):
        model = keras.Model(model.inputs, model.outputs)
    for depth in sorted(model._nodes_by_depth, reverse=True):  # Keras has no public form of this
        for node in model._nodes_by_depth[depth]:
            if isinstance(node.operation, keras.Sequential | keras.Function):
                yield from _calls(node.operation)
            else:
                yield Call(node.operation, node.input_tensors, node.outputs)


def _flops(call: Call) -> int:
    layer = call.layer
    flops = _FLOPS[type(layer)](call)
    if hasattr(layer, "activation") and not isinstance(layer, layers.RNN):
        flops += ACTIVATION_FLOPS[layer.activation.__name__] * call.size
    return flops


def _kernels(call: Call) -> int:
    """Each weight of each kernel is used once per output position."""
    kernels = (weight for weight in call.layer.weights if weight.name.endswith("kernel"))
    positions = call.size // call.writes[0].shape[-1]
    return 2 * positions * sum(math.prod(kernel.shape) for kernel in kernels)


def _recurrent(gates: int, per_unit: int) -> Callable[[Call], int]:
    def flops(call: Call) -> int:
        (time, features), units = call.shape, call.layer.units
        return int(time * units * (2 * gates * (features + units) + per_unit))

    return flops


def _bidirectional(call: Call) -> int:
    halves = (call.layer.forward_layer, call.layer.backward_layer)
    return sum(_flops(call._replace(layer=half)) for half in halves)


def _sru(call: Call) -> int:
    """Two sigmoids, a tanh, and 8 operations to mix the gates."""
    return int(call.shape[0] * (2 * math.prod(call.layer.kernel.shape) + 21 * call.layer.units))


def _mix_sensors(call: Call) -> int:
    """Two matrix products and a softmax."""
    time, sensors, filters = call.shape
    return time * sensors**2 * (4 * filters + ACTIVATION_FLOPS["softmax"])


def _dot(call: Call) -> int:
    axes = call.layer.axes
    axis = axes if isinstance(axes, int) else axes[0]
    return 2 * call.size * (0, *call.shape)[axis]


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
    layers.Cropping2D,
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
    **dict.fromkeys(_GLOBAL_POOLS, lambda call: math.prod(call.shape)),
    **dict.fromkeys(_MERGES, lambda call: call.size * (len(call.reads) - 1)),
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
    Gain: _per_value(1),
    MixSensors: _mix_sensors,
    FourierIntervals: lambda call: 2 * call.layer.interval * call.size,
    StandardiseWindow: _per_value(5),
}
