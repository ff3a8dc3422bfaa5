"""Faster ways for a CPU to compute some stock layers, used only while training.

They read the layers' own weights, so a saved model holds nothing but stock layers. A layer with
an option that a kernel does not cover runs as Keras runs it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import keras
import tensorflow as tf
from keras import layers

from . import recurrence


@contextmanager
def fast_kernels(model: keras.Model) -> Iterator[None]:
    """Graphs traced inside this block use the kernels. A GPU keeps Keras's, which are cuDNN's."""
    on_cpu = not tf.config.get_visible_devices("GPU")
    kernels = {
        layer: _KERNELS[type(layer)]
        for layer in _leaves(model)
        if on_cpu and type(layer) in _KERNELS
    }
    stock = {layer: layer.call for layer in kernels}
    try:
        for layer, kernel in kernels.items():
            layer.call = partial(_call, kernel, layer, layer.call)
        yield
    finally:
        for layer, call in stock.items():
            layer.call = call


def _leaves(layer: keras.Layer) -> list[keras.Layer]:
    if isinstance(layer, layers.Bidirectional):
        return [layer.forward_layer, layer.backward_layer]
    if isinstance(layer, keras.Model):
        return [leaf for inner in layer.layers for leaf in _leaves(inner)]
    return [layer]


def _call(kernel: Callable, layer: keras.Layer, stock: Callable, *args: Any, **kwargs: Any) -> Any:
    plain = (
        len(args) == 1
        and all(value is None for name, value in kwargs.items() if name != "training")
        and args[0].shape.is_fully_defined()
        and layer.compute_dtype == layer.variable_dtype
    )
    result = kernel(layer, args[0], bool(kwargs.get("training"))) if plain else None
    return stock(*args, **kwargs) if result is None else result


def _recurrent(layer: layers.LSTM | layers.GRU, x: tf.Tensor, _: bool) -> tf.Tensor | None:
    cell, is_gru = layer.cell, isinstance(layer, layers.GRU)
    usual = (cell.activation, cell.recurrent_activation) == (
        keras.activations.tanh,
        keras.activations.sigmoid,
    )
    extras = layer.return_state or layer.stateful or cell.dropout or cell.recurrent_dropout
    if extras or not usual or not cell.use_bias or (is_gru and not cell.reset_after):
        return None
    x = tf.transpose(x, (1, 0, 2))
    if layer.go_backwards:
        x = tf.reverse(x, [0])
    bias, recurrent_bias = tf.unstack(cell.bias.value) if is_gru else (cell.bias.value, None)
    inputs = tf.nn.bias_add(recurrence.rows(x) @ cell.kernel.value, bias)
    outputs = recurrence.run(
        recurrence.GRU if is_gru else recurrence.LSTM,
        tf.reshape(inputs, (*x.shape[:2], -1)),
        tf.identity(cell.recurrent_kernel.value),
        recurrent_bias,
    )
    return tf.transpose(outputs, (1, 0, 2)) if layer.return_sequences else outputs[-1]


def _batch_norm(layer: layers.BatchNormalization, x: tf.Tensor, training: bool) -> tf.Tensor | None:
    """One fused operation each way, where Keras has a dozen."""
    count = x.shape[:-1].num_elements()
    usual = layer.axis == -1 and layer.center and layer.scale and not layer.renorm
    # The fused kernel vectorises across channels, so it is no gain on a single one.
    if not (training and layer.trainable and usual and x.dtype == tf.float32 and x.shape[-1] > 1):
        return None
    y, mean, unbiased, *_ = tf.raw_ops.FusedBatchNormV3(
        x=tf.reshape(x, (1, 1, count, -1)),
        scale=layer.gamma.value,
        offset=layer.beta.value,
        mean=[],
        variance=[],
        epsilon=layer.epsilon,
    )
    variance = unbiased * ((count - 1) / count)
    for moving, value in ((layer.moving_mean, mean), (layer.moving_variance, variance)):
        moving.value.assign_add((value - moving.value) * (1 - layer.momentum), read_value=False)
    return tf.reshape(y, x.shape)


def _convolution(layer: layers.Conv2D, x: tf.Tensor, _: bool) -> tf.Tensor | None:
    _, time, channels, colours = x.shape
    if (layer.strides, layer.groups, layer.data_format) != ((1, 1), 1, "channels_last"):
        return None
    height, span = layer.kernel_size
    if (height, layer.dilation_rate, layer.padding) == (1, (1, 1), "same") and span >= channels > 1:
        return _spanning_convolution(layer, x)
    return _narrow_convolution(layer, x) if channels < (16 if colours == 1 else 8) <= time else None


def _spanning_convolution(layer: layers.Conv2D, x: tf.Tensor) -> tf.Tensor:
    """oneDNN has no fast code for a kernel as wide as its map. As a matrix, it is one product."""
    size, span = x.shape[2], layer.kernel_size[1]
    places = tf.range(size)
    taps = tf.one_hot(places[:, None] - places + (span - 1) // 2, span, dtype=x.dtype)
    matrix = tf.reshape(tf.einsum("iok,kcf->icof", taps, layer.kernel[0]), (size * x.shape[3], -1))
    y = tf.reshape(tf.reshape(x, (-1, matrix.shape[0])) @ matrix, (*x.shape[:3], -1))
    return layer.activation(tf.nn.bias_add(y, layer.bias.value) if layer.use_bias else y)


def _narrow_convolution(layer: layers.Conv2D, x: tf.Tensor) -> tf.Tensor:
    """oneDNN works along the last spatial axis, so where that is short, time takes its place."""
    y = tf.nn.convolution(
        tf.transpose(x, (0, 2, 1, 3)),
        tf.transpose(layer.kernel, (1, 0, 2, 3)),
        padding=layer.padding.upper(),
        dilations=layer.dilation_rate[::-1],
    )
    y = tf.nn.bias_add(y, layer.bias.value) if layer.use_bias else y
    return tf.transpose(layer.activation(y), (0, 2, 1, 3))


_KERNELS: dict[type, Callable[..., tf.Tensor | None]] = {
    layers.LSTM: _recurrent,
    layers.GRU: _recurrent,
    layers.Conv2D: _convolution,
    layers.BatchNormalization: _batch_norm,
}
