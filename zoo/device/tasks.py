"""What a worker can be asked to do with a trained model."""

from pathlib import Path

import keras
import numpy as np
from numpy.typing import NDArray

from ..datasets import UserError, Windows
from ..models.trained import load_model
from .convert import for_inference, to_litert
from .latency import latency_ms, traced
from .lite import LiteModel

TIMING_SECONDS = 0.3
RANDOM_WINDOWS = 32


def shapes(path: Path) -> tuple[int, int, int]:
    """A model's window length, channels and classes."""
    model = load_model(path)
    if len(model.inputs) + len(model.outputs) != 2 or len(shape := model.input_shape) != 3:
        raise UserError(f"{path} does not map (time, channels) windows to classes.")
    if None in shape[1:]:
        raise UserError(f"{path} takes windows of {shape[1:]}, and a fixed size is needed.")
    return shape[1], shape[2], model.output_shape[-1]


def probabilities(path: Path, windows: Windows) -> NDArray:
    return windows.apply(traced(for_inference(load_model(path)), None))


def export(
    path: Path, calibration: NDArray | None, windows: Windows | None
) -> tuple[bytes, dict[str, int], list[tuple[NDArray, float]]]:
    """The LiteRT file, its ops, and the probabilities and latency of Keras and of it.

    With no `windows`, both run on noise of the size that the model was trained on.
    """
    model = for_inference(load_model(path))
    lite = LiteModel(content := to_litert(model, calibration))
    x = np.random.default_rng(0).normal(size=(RANDOM_WINDOWS, *model.input_shape[1:]))
    if isinstance(scaling := model.layers[1], keras.layers.Normalization):
        x = np.asarray(scaling.mean) + x * np.sqrt(scaling.variance)
    x = x.astype(np.float32)
    results = [
        (
            np.asarray(windows.apply(run) if windows else run(x)),
            latency_ms(run, x[:1], TIMING_SECONDS),
        )
        for run in (traced(model, None), lite)
    ]
    return content, lite.operation_counts(), results
