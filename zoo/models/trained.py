"""Opening a trained model."""

import os
import pkgutil
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ..datasets import UserError
from ..storage.model_file import read_info

if TYPE_CHECKING:
    import keras


def load_model(path: str | os.PathLike[str]) -> "keras.Model":
    """Open a `.keras` file without running code from it.

    A model that the zoo trained takes raw windows, and its `info` is a `ModelInfo`.
    For any other, `info` is None.
    """
    info = read_info(Path(path))
    import keras

    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        import_module(f".{module.name}", __package__)  # so that Keras knows the zoo's own layers
    try:
        model = keras.saving.load_model(path, compile=False, safe_mode=True)
    except Exception as error:  # Keras lets the errors of its parsers through
        cause = (str(error).strip() or repr(error)).splitlines()[0]
        raise UserError(f"cannot load {path}: {cause}") from error
    object.__setattr__(model, "info", info)
    return model
