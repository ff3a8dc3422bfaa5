"""LSTM and GRU sequences for CPUs, with all that can leave the loop taken out of it.

Keras multiplies the input, and sums both weight gradients, once per time step. Here each is one
large product, and the loops keep only what the hand-derived gradients need.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import tensorflow as tf

Tensors = list[tf.Tensor]
Step = Callable[..., tuple[Tensors, Tensors]]

# Up to this length, unrolling saves a fifth of a small network's step for 0.1 s more tracing.
UNROLLED_STEPS = 24


@dataclass(frozen=True)
class Cell:
    """One time step. The state's first tensor is the output.

    `forward(from_input, from_state, *state)` gives the next state and what `backward` needs.
    `backward(*d_state, *needs)` gives the gradient of the previous state, leaving out the path
    through `from_state`, and those of `from_state` and, if it differs, `from_input`.
    """

    states: int
    forward: Step
    backward: Callable[..., tuple[list[tf.Tensor | None], Tensors]]


def _d_sigmoid(y: tf.Tensor, dy: tf.Tensor) -> tf.Tensor:
    return tf.raw_ops.SigmoidGrad(y=y, dy=dy)


def _d_tanh(y: tf.Tensor, dy: tf.Tensor) -> tf.Tensor:
    return tf.raw_ops.TanhGrad(y=y, dy=dy)


def _lstm_forward(
    from_input: tf.Tensor, from_state: tf.Tensor, _: tf.Tensor, memory: tf.Tensor
) -> tuple[Tensors, Tensors]:
    enter, keep, new, leave = tf.split(from_input + from_state, 4, -1)
    enter, keep, new, leave = tf.sigmoid(enter), tf.sigmoid(keep), tf.tanh(new), tf.sigmoid(leave)
    updated = keep * memory + enter * new
    squashed = tf.tanh(updated)
    return [leave * squashed, updated], [enter, keep, new, leave, memory, squashed]


def _lstm_backward(
    d_output: tf.Tensor, d_memory: tf.Tensor, *needs: tf.Tensor
) -> tuple[list[tf.Tensor | None], Tensors]:
    enter, keep, new, leave, memory, squashed = needs
    d_memory += _d_tanh(squashed, d_output * leave)
    d_gates = [
        _d_sigmoid(enter, d_memory * new),
        _d_sigmoid(keep, d_memory * memory),
        _d_tanh(new, d_memory * enter),
        _d_sigmoid(leave, d_output * squashed),
    ]
    return [None, d_memory * keep], [tf.concat(d_gates, -1)]


def _gru_forward(
    from_input: tf.Tensor, from_state: tf.Tensor, output: tf.Tensor
) -> tuple[Tensors, Tensors]:
    keep_x, reset_x, new_x = tf.split(from_input, 3, -1)
    keep_h, reset_h, new_h = tf.split(from_state, 3, -1)
    keep, reset = tf.sigmoid(keep_x + keep_h), tf.sigmoid(reset_x + reset_h)
    new = tf.tanh(new_x + reset * new_h)
    gap = output - new
    return [new + keep * gap], [keep, reset, new, new_h, gap]


def _gru_backward(d_output: tf.Tensor, *needs: tf.Tensor) -> tuple[list[tf.Tensor | None], Tensors]:
    keep, reset, new, new_h, gap = needs
    d_kept = d_output * keep
    d_new = _d_tanh(new, d_output - d_kept)
    d_gates = [_d_sigmoid(keep, d_output * gap), _d_sigmoid(reset, d_new * new_h)]
    return [d_kept], [tf.concat([*d_gates, d_new * reset], -1), tf.concat([*d_gates, d_new], -1)]


LSTM = Cell(2, _lstm_forward, _lstm_backward)
GRU = Cell(1, _gru_forward, _gru_backward)


def run(cell: Cell, inputs: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor | None) -> tf.Tensor:
    """Every output, from a zero state. Time is the first axis of both `inputs` and the result.

    `inputs` is already multiplied by the input weights; `kernel` and `bias` are the recurrent ones.
    """
    zeros = [tf.zeros((inputs.shape[1], kernel.shape[0]), inputs.dtype)] * cell.states

    @tf.custom_gradient
    def differentiable(inputs: tf.Tensor, kernel: tf.Tensor, *bias: tf.Tensor) -> tuple:
        def forward(state: Tensors, from_input: tf.Tensor) -> tuple[Tensors, Tensors]:
            from_state = state[0] @ kernel
            if bias:
                from_state = tf.nn.bias_add(from_state, *bias)
            state, needs = cell.forward(from_input, from_state, *state)
            return state, [state[0], *needs]

        history, *needs = _scan(forward, zeros, inputs, [], reverse=False)
        outputs = history.stack()

        def gradient(d_outputs: tf.Tensor) -> Tensors:
            transposed = tf.transpose(kernel)

            def backward(
                d_state: Tensors, d_output: tf.Tensor, *now: tf.Tensor
            ) -> tuple[Tensors, Tensors]:
                (direct, *d_rest), d_gates = cell.backward(
                    d_state[0] + d_output, *d_state[1:], *now
                )
                d_previous = d_gates[0] @ transposed
                return [d_previous if direct is None else d_previous + direct, *d_rest], d_gates

            d_gates = [d.stack() for d in _scan(backward, zeros, d_outputs, needs, reverse=True)]
            d_kernel = tf.matmul(rows(outputs[:-1]), rows(d_gates[0][1:]), transpose_a=True)
            return [d_gates[-1], d_kernel, *[tf.reduce_sum(d_gates[0], (0, 1)) for _ in bias]]

        return outputs, gradient

    return differentiable(inputs, kernel, *([] if bias is None else [bias]))


def rows(x: tf.Tensor) -> tf.Tensor:
    """A tensor as a matrix, keeping its last axis."""
    return tf.reshape(x, (-1, x.shape[-1]))


def _scan(step: Step, state: Tensors, sequence: tf.Tensor, others: list, reverse: bool) -> list:
    """Like `tf.scan`, but what one scan yields feeds another, as `others`, unstacked."""
    steps = sequence.shape[0]
    shapes = [sequence.shape[1:], *(other.element_shape for other in others)]
    specs = [tf.TensorSpec(shape, sequence.dtype) for shape in shapes]
    traced = tf.function(step, autograph=False).get_concrete_function(state, *specs)
    unrolled = steps <= UNROLLED_STEPS
    array = _UnrolledArray if unrolled else tf.TensorArray
    sources = [array(sequence.dtype, steps).unstack(sequence), *others]
    results = [array(y.dtype, steps, element_shape=y.shape) for y in traced.structured_outputs[1]]

    def body(count: int | tf.Tensor, state: Tensors, results: list) -> tuple:
        time = steps - 1 - count if reverse else count
        state, yielded = traced(state, *[source.read(time) for source in sources])
        return count + 1, state, [a.write(time, y) for a, y in zip(results, yielded, strict=True)]

    loop = (0, state, results)
    if unrolled:
        for _ in range(steps):
            loop = body(*loop)
    else:
        loop = tf.while_loop(lambda count, *_: count < steps, body, loop, parallel_iterations=1)
    return loop[2]


class _UnrolledArray:
    """A `tf.TensorArray` whose indices are known while tracing, so that it needs no operations."""

    def __init__(self, _: tf.DType, size: int, element_shape: tf.TensorShape | None = None) -> None:
        self.element_shape = element_shape
        self._tensors: Tensors = [None] * size

    def read(self, index: int) -> tf.Tensor:
        return self._tensors[index]

    def write(self, index: int, tensor: tf.Tensor) -> Self:
        self._tensors[index] = tensor
        return self

    def unstack(self, tensor: tf.Tensor) -> Self:
        self._tensors = tf.unstack(tensor)
        return self

    def stack(self) -> tf.Tensor:
        return tf.stack(self._tensors)
