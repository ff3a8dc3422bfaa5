"""Attention as the small HAR networks use it: across sensors, and over time."""

from typing import Any

import keras
from keras import KerasTensor, layers, ops


@keras.saving.register_keras_serializable(package="zoo")
class Gain(layers.Layer):
    """A learned factor that starts at zero, so that a branch fades in."""

    def build(self, _: tuple) -> None:
        self.gain = self.add_weight((1,), "zeros", name="gain")

    def call(self, x: Any) -> Any:
        return self.gain * x


@keras.saving.register_keras_serializable(package="zoo")
class MixSensors(layers.Layer):
    """At each time step, sensor j gets the values v of all, weighted by softmax over i of qi.kj."""

    def call(self, inputs: list[Any]) -> Any:
        queries, keys, values = inputs
        return ops.matmul(ops.softmax(ops.matmul(keys, ops.swapaxes(queries, -1, -2))), values)


def across_sensors(maps: KerasTensor) -> KerasTensor:
    """One unscaled head on (time, sensors, filters), added to its input."""
    projections = [layers.Dense(maps.shape[-1], use_bias=False)(maps) for _ in range(3)]
    return layers.Add()([maps, Gain()(MixSensors()(projections))])


def over_time(sequence: KerasTensor, scores: KerasTensor) -> KerasTensor:
    """For each column of `scores`, the sum of the steps as weighted by its softmax."""
    return layers.Flatten()(layers.Dot(axes=1)([layers.Softmax(axis=1)(scores), sequence]))
