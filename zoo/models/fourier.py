"""The spectra of short intervals, computed inside a network."""

from typing import Any

import keras
import numpy as np
from keras import ops


@keras.saving.register_keras_serializable(package="zoo")
class FourierIntervals(keras.layers.Layer):
    """Some channels of a window, as (intervals, frequencies, real and imaginary parts).

    The transform is a product with a fixed matrix, which every runtime has. The window's
    length must be a multiple of `interval`.
    """

    def __init__(self, channels: list[int], interval: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.channels, self.interval = list(channels), interval

    def call(self, windows: Any) -> Any:
        waves = np.fft.fft(np.eye(self.interval), norm="ortho")
        # Each axis gives (real, imaginary) at each frequency, in that order from the inside out.
        matrix = np.einsum(
            "tfp,ab->tafbp", np.stack([waves.real, waves.imag], -1), np.eye(len(self.channels))
        )
        size = self.interval * len(self.channels)
        intervals = ops.reshape(ops.take(windows, self.channels, axis=2), (-1, size))
        spectra = ops.matmul(intervals, ops.cast(matrix.reshape(size, -1), windows.dtype))
        return ops.reshape(spectra, (-1, *self.compute_output_shape(windows.shape)[1:]))

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return shape[0], shape[1] // self.interval, self.interval, 2 * len(self.channels)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "channels": self.channels, "interval": self.interval}
