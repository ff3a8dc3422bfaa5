"""From Keras to LiteRT. The converter can crash, so only workers import this."""

import re

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from ..models.standardise import StandardiseWindow
from .latency import traced
from .lite import LiteModel

# Their values span orders of magnitude, which eight bits cannot hold.
FLOAT_LAYERS = (keras.layers.Normalization, StandardiseWindow)


def for_inference(model: keras.Model, *, unroll: bool = False) -> keras.Model:
    """A float32 copy. `unroll` spells out each time step of its recurrent layers."""
    wider = r'"(name|dtype)": "(mixed_b?float16|b?float16|float64)"'
    config = re.sub(wider, r'"\1": "float32"', model.to_json())
    if unroll:
        config = config.replace('"unroll": false', '"unroll": true')
    copy = keras.models.model_from_json(config)
    copy.set_weights(model.get_weights())
    return copy


def to_litert(model: keras.Model, calibration: NDArray | None = None) -> bytes:
    """Built-in ops for one window. Given `calibration`, all after the front end is int8."""
    model = for_inference(model, unroll=calibration is not None)  # quantising a loop crashes
    frozen = convert_variables_to_constants_v2(traced(model, 1), lower_control_flow=False)
    in_float = bytes(tf.lite.TFLiteConverter.from_concrete_functions([frozen]).convert())
    if calibration is None:
        return in_float

    converter = tf.lite.TFLiteConverter.from_concrete_functions([frozen])
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([window[np.newaxis]] for window in calibration)
    front_end = [layer.name for layer in model.layers if isinstance(layer, FLOAT_LAYERS)]
    # Only the converter's debugger can be told to leave some operations in float.
    options = tf.lite.experimental.QuantizationDebugOptions(
        denylisted_nodes=LiteModel(in_float).tensors_up_to(front_end)
    )
    debugger = tf.lite.experimental.QuantizationDebugger(
        converter=converter, debug_dataset=converter.representative_dataset, debug_options=options
    )
    return bytes(debugger.get_nondebug_quantized_model())
