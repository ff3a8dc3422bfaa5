"""UCI-HAR: everyday activities recorded by a phone at the waist, published as ready windows."""

from collections.abc import Iterator

import numpy as np

from ..archive import Archive
from ..catalog import Spec
from ..download import UCI, UCI_LEGACY, Remote
from ..protocols import named
from ..recordings import Recording

WINDOW = 128
CHANNELS = tuple(
    f"{signal}_{axis}" for signal in ("body_acc", "body_gyro", "total_acc") for axis in "xyz"
)
CLASSES = ("walking", "upstairs", "downstairs", "sitting", "standing", "laying")
TEST_SUBJECTS = (2, 4, 9, 10, 12, 13, 18, 20, 24)
VALIDATION_SUBJECTS = (3, 11, 19, 26)  # every fifth training subject, from the second


def read(archive: Archive) -> Iterator[Recording]:
    for part in ("train", "test"):
        names = [f"{stem}_{part}.txt" for stem in ("y", "subject", *CHANNELS)]
        if not any(name in archive for name in names):
            continue
        labels = archive.classes(names[0], archive.numbers(names[0], 1)[:, 0], range(1, 7))
        subjects = archive.classes(names[1], archive.numbers(names[1], 1)[:, 0], range(1, 31)) + 1
        signals = [archive.numbers(name, WINDOW) for name in names[2:]]
        tables = dict(zip(names, [labels, subjects, *signals], strict=True))
        shortest, windows = (
            min(tables, key=lambda name: len(tables[name])),
            max(map(len, tables.values())),
        )
        if len(tables[shortest]) != windows:
            raise archive.damaged(
                shortest, f"it has {len(tables[shortest]):,} rows, not {windows:,}"
            )
        for window, label, subject in zip(
            np.stack(signals, axis=-1), labels, subjects, strict=True
        ):
            yield Recording(f"subject {subject}", int(subject), window, np.full(WINDOW, label))


DATASETS = [
    Spec(
        name="uci-har",
        summary="6 everyday activities, 30 people, a phone at the waist",
        credit="Anguita et al. 2013, DOI 10.24432/C54S4K; its README forbids commercial use",
        origin=(
            Remote(
                f"{UCI}/240/human+activity+recognition+using+smartphones.zip",
                "c00b803081a5c797cd5e4b83700a9810b38d53d9d84e01917e090e1fdbc81031",
            ),
            Remote(
                f"{UCI_LEGACY}/00240/UCI%20HAR%20Dataset.zip",
                "2045e435c955214b38145fb5fa00776c72814f01b203fec405152dac7d5bfeb0",
            ),
        ),
        files=rf"(y|subject|{'|'.join(CHANNELS)})_(train|test)\.txt",
        read=read,
        channels=CHANNELS,
        classes=CLASSES,
        rate_hz=50,
        window=WINDOW,
        step=64,
        windowed=True,
        published_recordings=tuple(f"subject {subject}" for subject in range(1, 31)),
        published_rows=(7_352 + 2_947) * WINDOW,
        own_protocols={
            "official": named(
                validation=[f"subject {subject}" for subject in VALIDATION_SUBJECTS],
                test=[f"subject {subject}" for subject in TEST_SUBJECTS],
            )
        },
        default_protocol="official",
    )
]
