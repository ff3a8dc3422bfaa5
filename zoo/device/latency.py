"""How long a network takes for one window."""

import time
from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

FEWEST_RUNS = 4


def traced(model: keras.Model, batch: int | None) -> Callable:
    forward = tf.function(lambda windows: model(windows, training=False), autograph=False)
    spec = tf.TensorSpec((batch, *model.input_shape[1:]), name="windows")
    function: Callable = forward.get_concrete_function(spec)
    return function


def latency_ms(run: Callable[[NDArray], Any], window: NDArray, seconds: float) -> float:
    """The quickest of the runs that fit into `seconds`, after one to warm up."""
    run(window)
    times = [time.perf_counter()]
    while len(times) <= FEWEST_RUNS or times[-1] - times[0] < seconds:
        run(window)
        times.append(time.perf_counter())
    return round(1000 * float(np.diff(times).min()), 4)
