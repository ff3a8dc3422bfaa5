"""The simple recurrent unit, which Keras lacks."""

from typing import Any

import keras
from keras import ops

Shape = tuple[int | None, ...]


@keras.saving.register_keras_serializable(package="zoo")
class SRU(keras.layers.Layer):
    """A simple recurrent unit (Lei et al., 2017) in its first form: gates read only the input.

        f = sigmoid(Wf x + bf)        c[t] = f c[t-1] + (1 - f) W x
        r = sigmoid(Wr x + br)        h[t] = r tanh(c[t]) + (1 - r) x

    Where `units` differs from the input's size, a fourth matrix projects the last x.
    """

    def __init__(self, units: int, return_sequences: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.return_sequences = return_sequences

    def build(self, input_shape: Shape) -> None:
        self.matrices = 3 if input_shape[-1] == self.units else 4
        self.kernel = self.add_weight(
            (input_shape[-1], self.matrices * self.units), "lecun_uniform", name="kernel"
        )
        self.bias = self.add_weight((2, self.units), "zeros", name="bias")

    def call(self, x: Any) -> Any:
        candidate, forget, reset, *projected = ops.split(
            ops.matmul(x, self.kernel), self.matrices, -1
        )
        skip = projected[0] if projected else x
        forget = ops.sigmoid(forget + self.bias[0])
        cell = _linear_recurrence(forget, (1 - forget) * candidate)
        if not self.return_sequences:
            cell, reset, skip = (
                ops.squeeze(_cut(y, x.shape[1] - 1)[1], 1) for y in (cell, reset, skip)
            )
        reset = ops.sigmoid(reset + self.bias[1])
        return reset * ops.tanh(cell) + (1 - reset) * skip

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape[: 2 if self.return_sequences else 1], self.units)

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "units": self.units,
            "return_sequences": self.return_sequences,
        }


def _linear_recurrence(decay: Any, drive: Any) -> Any:
    """Solve c[t] = decay[t] c[t-1] + drive[t] from c = 0, with no loop in the graph.

    Two steps merge into one of the same form, so halving the sequence solves the odd steps,
    and the even ones follow from them.
    """
    _, time, units = drive.shape
    if time == 1:
        return drive
    if time % 2:
        decay, drive = (ops.pad(x, ((0, 0), (0, 1), (0, 0))) for x in (decay, drive))
    pairs = (-1, (time + 1) // 2, 2 * units)
    even_decay, odd_decay = ops.split(ops.reshape(decay, pairs), 2, -1)
    even_drive, odd_drive = ops.split(ops.reshape(drive, pairs), 2, -1)
    odd = _linear_recurrence(odd_decay * even_decay, odd_decay * even_drive + odd_drive)
    even = even_decay * ops.pad(_cut(odd, pairs[1] - 1)[0], ((0, 0), (1, 0), (0, 0))) + even_drive
    merged = ops.reshape(ops.concatenate([even, odd], -1), (-1, 2 * pairs[1], units))
    return _cut(merged, time)[0] if time % 2 else merged


def _cut(x: Any, step: int) -> Any:
    """What comes before a time step, and the rest. A slice would have a far slower gradient."""
    return ops.split(x, [step], axis=1)
