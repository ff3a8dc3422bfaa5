"""Trained models on disk, each with a description of what it reads.

A `.keras` file holds the description as one more member; a LiteRT file has it beside it.
"""

import hashlib
import json
import tempfile
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..datasets import Split, UserError
from .files import frozen, parsing, reading, write_atomically

if TYPE_CHECKING:
    import keras

FORMAT = 2
MEMBER = "zoo.json"
LITE_SUFFIX = ".tflite"


@dataclass(frozen=True)
class ModelInfo:
    """The windows that a model takes, the classes of its outputs, and where its data was."""

    dataset: str
    channels: tuple[str, ...]
    classes: tuple[str, ...]
    rate_hz: float | None
    window: int
    step: int
    options: dict[str, Any] = field(default_factory=dict)  # keywords of `zoo.datasets.load`
    paths: dict[str, str] = field(default_factory=dict)
    fold: int = 0
    split: str | None = None  # the fingerprint of its windows

    def __post_init__(self) -> None:
        named = all(isinstance(name, str) for name in (*self.channels, *self.classes))
        sized = all(isinstance(n, int) and n > 0 for n in (self.window, self.step, self.fold + 1))
        if not (named and sized and (self.rate_hz is None or self.rate_hz > 0)):
            raise ValueError("its channels, classes, rate or window make no sense")

    @classmethod
    def of(cls, split: Split) -> "ModelInfo":
        shared = {n: value for n, value in vars(split.setting).items() if n in cls.__annotations__}
        origin: dict[str, Any] = {"options": split.options, "paths": split.paths}
        return cls(**shared, **origin, fold=split.fold, split=split.fingerprint)


def model_bytes(model: "keras.Model", info: ModelInfo) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.keras"
        model.save(path)
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr(MEMBER, json.dumps({"format": FORMAT, **vars(info)}))
        return path.read_bytes()


def read_info(path: Path) -> ModelInfo | None:
    if path.suffix != ".keras":  # Keras's older formats can run code as they load
        raise UserError(f"{path} is not a .keras file.")
    try:
        with zipfile.ZipFile(path) as archive:
            if MEMBER not in archive.namelist():
                return None
            stored = archive.read(MEMBER)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UserError(f"{path} is truncated, or is not a Keras model: {error}.") from error
    with parsing(stored, path, "model", FORMAT) as fields:
        if "options" not in fields:  # format 1 knew public data sets alone
            fields["options"] = {"window": fields["window"], "step": fields["step"]}
            fields["paths"] = {"dataset": fields["dataset"]}
        return ModelInfo(**frozen(fields))


def write_exported(path: Path, content: bytes, info: ModelInfo) -> None:
    fields = {"format": FORMAT, **vars(info), "sha256": hashlib.sha256(content).hexdigest()}
    write_atomically(path, content)
    write_atomically(_beside(path), json.dumps(fields, indent=2).encode() + b"\n")


def read_exported(path: Path) -> tuple[bytes, ModelInfo]:
    content = path.read_bytes()
    if not _beside(path).exists():
        raise UserError(f"{_beside(path)} is missing. Keep it beside {path.name}, or export again.")
    with reading(_beside(path), "metadata file", FORMAT) as fields:
        digest, info = fields.pop("sha256"), ModelInfo(**frozen(fields))
    if digest != hashlib.sha256(content).hexdigest():
        raise UserError(
            f"{path} is damaged, or {_beside(path).name} is another's. Export it again."
        )
    return content, info


def _beside(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")
