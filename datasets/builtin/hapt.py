"""HAPT: the continuous recordings behind UCI-HAR, with the transitions between postures."""

from collections.abc import Iterator

import numpy as np

from ..archive import Archive
from ..catalog import Spec
from ..download import UCI, UCI_LEGACY, Remote
from ..protocols import named
from ..recordings import UNLABELLED, Recording
from . import uci_har

CLASSES = (
    *uci_har.CLASSES,
    *("stand to sit", "sit to stand", "sit to lie", "lie to sit", "stand to lie", "lie to stand"),
)
# Everyone took part twice, and user 10 three times.
USERS = sorted([*range(1, 31), *range(1, 31), 10])
RECORDINGS = {f"exp{number:02}_user{user:02}": user for number, user in enumerate(USERS, 1)}


def read(archive: Archive) -> Iterator[Recording]:
    spans = archive.numbers("labels.txt", 5)
    classes = archive.classes("labels.txt", spans[:, 2], range(1, len(CLASSES) + 1))
    for number, (name, user) in enumerate(RECORDINGS.items(), 1):
        files = [f"{sensor}_{name}.txt" for sensor in ("acc", "gyro")]
        if not any(file in archive for file in files):
            continue
        acc, gyro = (archive.numbers(file, 3) for file in files)
        own = spans[:, 0] == number
        if min(len(acc), len(gyro)) < max(len(acc), len(gyro), *spans[own, 4]):
            raise archive.damaged(files[len(gyro) < len(acc)], "it ends early")
        labels = np.full(len(acc), UNLABELLED)
        for (first, last), label in zip(spans[own, 3:].astype(int), classes[own], strict=True):
            labels[first - 1 : last] = label  # counted from 1, both included
        yield Recording(name, user, np.hstack([acc, gyro]), labels)


def _of(users: tuple[int, ...]) -> list[str]:
    return [name for name, user in RECORDINGS.items() if user in users]


DATASETS = [
    Spec(
        name="hapt",
        summary="6 activities and 6 transitions, the 30 people of uci-har, a phone at the waist",
        credit="Reyes-Ortiz et al. 2016, DOI 10.24432/C54G7M; its README forbids commercial use",
        origin=(
            Remote(
                f"{UCI}/341/smartphone+based+recognition+of+human+activities+and+postural+"
                "transitions.zip",
                "4ac4ae064227c07045a99551876b54d204837e995e298b6488559e209b3deb09",
            ),
            Remote(f"{UCI_LEGACY}/00341/HAPT%20Data%20Set.zip"),
        ),
        files=r"(acc|gyro)_exp\d\d_user\d\d\.txt|labels\.txt",
        read=read,
        channels=tuple(f"{sensor}_{axis}" for sensor in ("acc", "gyro") for axis in "xyz"),
        classes=CLASSES,
        rate_hz=50,
        window=128,
        step=64,
        published_recordings=tuple(RECORDINGS),
        published_rows=1_122_772,
        own_protocols={
            "official": named(
                validation=_of(uci_har.VALIDATION_SUBJECTS), test=_of(uci_har.TEST_SUBJECTS)
            )
        },
        default_protocol="official",
    )
]
