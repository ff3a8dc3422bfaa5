"""Shoulder exercises recorded by a smartwatch. Embedded, under the terms in `watch.LICENSE`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..archive import Archive
from ..catalog import Spec
from ..recordings import Recording

EXERCISES = ("PEN", "ABD", "FEL", "IR", "ER", "TRAP", "ROW")
RECORDINGS = tuple(f"recording {number}" for number in range(1, 141))


def read(archive: Archive) -> Iterator[Recording]:
    arrays = {}
    for name in ("X", "lengths", "y", "subject"):
        with archive.parsing(f"{name}.npy") as file:
            arrays[name] = np.load(file)
    samples = arrays["X"] / 1000 if arrays["X"].dtype == np.int16 else arrays["X"]  # in thousandths
    pieces = np.split(samples, np.cumsum(arrays["lengths"])[:-1])
    for name, piece, label, subject in zip(
        RECORDINGS, pieces, arrays["y"], arrays["subject"], strict=False
    ):
        yield Recording(name, int(subject), piece, np.full(len(piece), label))


DATASETS = [
    Spec(
        name="watch",
        summary="7 shoulder exercises, 10 people, one smartwatch; needs no download",
        credit="David Burns et al., arXiv 1802.01489, as shipped in seglearn 1.2.5; BSD licence",
        origin=Path(__file__).with_name("watch.npz"),
        files=r"(X|lengths|y|subject)\.npy",
        read=read,
        channels=("ax", "ay", "az", "wx", "wy", "wz"),
        classes=EXERCISES,
        rate_hz=50,
        window=100,
        step=50,
        published_recordings=RECORDINGS,
        published_rows=244_102,
    )
]
