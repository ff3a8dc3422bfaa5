"""A trained model on disk: a plain `.keras` file with one more member that says what it reads."""

import json
import os
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..datasets.dataset import Setting
from ..datasets.errors import UserError
from .files import check_format, frozen

if TYPE_CHECKING:
    import keras

FORMAT = 1
MEMBER = "zoo.json"


@dataclass(frozen=True)
class ModelInfo:
    """The windows that a model takes, and the classes that its outputs stand for."""

    dataset: str
    channels: tuple[str, ...]
    classes: tuple[str, ...]
    rate_hz: float
    window: int
    step: int

    @classmethod
    def of(cls, setting: Setting) -> "ModelInfo":
        return cls(**{name: getattr(setting, name) for name in cls.__annotations__})


def model_bytes(model: "keras.Model", info: ModelInfo) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.keras"
        model.save(path)
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr(MEMBER, json.dumps({"format": FORMAT, **vars(info)}))
        return path.read_bytes()


def load_model(path: str | os.PathLike[str]) -> "keras.Model":
    """Open a `.keras` file without running code from it.

    A model that the zoo trained takes raw windows, and its `info` is a `ModelInfo`.
    For any other, `info` is None.
    """
    info = _read_info(Path(path))
    import keras

    from ..models import sru, standardise  # noqa: F401  (registers the layers with Keras)

    try:
        model = keras.saving.load_model(path, compile=False, safe_mode=True)
    except (ValueError, TypeError, KeyError, OSError, zipfile.BadZipFile) as error:
        raise UserError(f"cannot load {path}: {str(error).strip().splitlines()[0]}") from error
    model.info = info
    return model


def _read_info(path: Path) -> ModelInfo | None:
    if path.suffix != ".keras":  # Keras's older formats can run code as they load
        raise UserError(f"{path} is not a .keras file.")
    try:
        with zipfile.ZipFile(path) as archive:
            if MEMBER not in archive.namelist():
                return None
            stored = json.loads(archive.read(MEMBER))
        check_format(path, stored.pop("format"), FORMAT)
        return ModelInfo(**frozen(stored))
    except (zipfile.BadZipFile, json.JSONDecodeError, KeyError, TypeError) as error:
        raise UserError(f"{path} is truncated, or is not a Keras model: {error}.") from error
