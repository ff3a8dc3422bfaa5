"""Exporting a trained model, and measuring the exported file beside it."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import datasets
from ..datasets import Split, UserError
from ..datasets.console import note
from ..jobs.runner import Failure
from ..jobs.workers import Workers, environment
from ..scoring import f1_of
from ..storage.model_file import LITE_SUFFIX, ModelInfo, read_info, write_exported

CALIBRATION_WINDOWS = 500
TOLERANCE = 1e-3  # a float file that is further than this from Keras is not written


def export_model(
    model: str | os.PathLike[str], to: str | os.PathLike[str], *, int8: bool = False, **data: Any
) -> list[dict[str, Any]]:
    """Write a LiteRT file and its metadata, and return a row for each of the two models.

    `data` takes the keywords of `zoo.datasets.load`; by default it is what the model trained on.
    """
    path, to = Path(model).expanduser(), Path(to).expanduser()
    if to.suffix != LITE_SUFFIX:
        raise UserError(f"--to must name a {LITE_SUFFIX} file, not {to}.")
    info = read_info(path)
    split = _split(info, {name: value for name, value in data.items() if value is not None}, int8)
    # oneDNN can be hundreds of times slower on a single window, which would flatter LiteRT.
    with Workers([environment(1, None) | {"TF_ENABLE_ONEDNN_OPTS": "0"}]) as workers:
        if info is None:
            info = _improvised(workers.ask("device.tasks.shapes", path).result(), split)
        calibration = None
        if split:
            _check_fit(path, info, split)
            chosen = np.random.default_rng(0).permutation(len(split.train))[:CALIBRATION_WINDOWS]
            calibration = split.train.take(chosen) if int8 else None
        work = workers.ask("device.tasks.export", path, calibration, split and split.validation)
        if isinstance(error := work.exception(), UserError):
            raise error
    if error:
        raise UserError(
            f"the LiteRT converter failed on {path}: {Failure.of('', error).cause}.\n"
            "Set ZOO_WORKER_LOG to a file for its output." + " Try without --int8." * int8
        )

    content, ops, results = work.result()
    difference = float(np.abs(results[0][0] - results[1][0]).max())
    if not difference <= (1 if int8 else TOLERANCE):
        raise UserError(f"the converted {path} is off by {difference:.2g}, so it was not written.")
    write_exported(to, content, replace(info, paths={}))
    rows: list[dict[str, Any]] = [
        {
            "model": kind,
            "file": str(file),
            "bytes": file.stat().st_size,
            "latency_ms": latency,
            "validation_f1": split and f1_of(split.validation.y, found.argmax(axis=1)),
        }
        for kind, file, (found, latency) in zip(
            ("Keras", f"LiteRT {'int8' if int8 else 'float32'}"), (path, to), results, strict=True
        )
    ]
    rows[1] |= {"largest_difference": difference, "ops": ops}
    return rows


def _split(info: ModelInfo | None, asked: dict[str, Any], needed: bool) -> Split | None:
    """The model's own data, but for what was asked. A float file can do without any."""
    known: dict[str, Any] = info.paths | info.options if info else {}
    if "dataset" in asked and info and str(asked["dataset"]) != known.get("dataset"):
        known.pop("source", None)
        if Path(str(asked["dataset"])).name != info.dataset:  # other data, not the same moved
            known = {"window": info.window, "step": info.step, "rate": known.get("rate")}
    try:
        if "dataset" not in known | asked:
            raise UserError("the model does not say where its data is")
        dataset = datasets.load(**known | asked)
        return dataset.split(info.fold if info and info.fold < dataset.setting.folds else 0)
    except UserError as error:
        cause = str(error).splitlines()[0].rstrip(".")
        if asked:
            raise
        if needed:
            raise UserError(f"--int8 needs training data: {cause}. Pass --dataset.") from error
        note(f"No F1 is given, as {cause}. Pass --dataset for it.")
        return None


def _improvised(shapes: tuple[int, int, int], split: Split | None) -> ModelInfo:
    """For a model that the zoo did not train."""
    window, channels, classes = shapes
    if split and (*split.input_shape, len(split.setting.classes)) == shapes:
        return ModelInfo.of(split)
    names = tuple(f"channel {number + 1}" for number in range(channels))
    return ModelInfo("", names, tuple(map(str, range(classes))), None, window, -(-window // 2))


def _check_fit(path: Path, info: ModelInfo, split: Split) -> None:
    for name in ("window", "channels", "classes", "rate_hz"):
        if (own := getattr(info, name)) != (found := getattr(split.setting, name)):
            raise UserError(
                f"{path} and the data differ in {name}: {str(own)[:200]} and {str(found)[:200]}."
            )
    if split.fingerprint != info.split:
        note(
            "The model may have trained on these validation windows: their F1 only compares files."
        )
