"""UniMiB-SHAR: activities and falls recorded by a phone's accelerometer, as ready windows."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..archive import Archive
from ..catalog import Spec
from ..download import Remote
from ..protocols import random_folds
from ..recordings import Recording

WINDOW = 151
CLASSES = (
    *("StandingUpFS", "StandingUpFL", "Walking", "Running", "GoingUpS", "Jumping", "GoingDownS"),
    *("LyingDownFS", "SittingDown", "FallingForw", "FallingRight", "FallingBack"),
    *("HittingObstacle", "FallingWithPS", "FallingBackSC", "Syncope", "FallingLeft"),
)


def read(archive: Archive) -> Iterator[Recording]:
    data, about = _matrix(archive, "acc_data", 3 * WINDOW), _matrix(archive, "acc_labels", 3)
    if len(data) != len(about):
        raise archive.damaged(
            "acc_data.mat", f"it has {len(data):,} rows for {len(about):,} labels"
        )
    windows = data.reshape(-1, 3, WINDOW).transpose(0, 2, 1)  # stored one axis after another
    labels = archive.classes("acc_labels.mat", about[:, 0], range(1, len(CLASSES) + 1))
    for window, label, subject in zip(windows, labels, about[:, 1].astype(int), strict=True):
        yield Recording(f"subject {subject}", int(subject), window, np.full(WINDOW, label))


def _matrix(archive: Archive, name: str, columns: int) -> NDArray:
    from scipy.io import loadmat

    with archive.parsing(f"{name}.mat") as file:
        matrix = np.asarray(loadmat(file)[name], np.float64)
        if matrix.shape[1:] != (columns,) or not len(matrix):
            raise ValueError(f"its shape is {matrix.shape}, not (windows, {columns})")
    return matrix


DATASETS = [
    Spec(
        name="unimib-shar",
        summary="9 activities and 8 kinds of fall, 30 people, a phone's accelerometer",
        credit="Micucci et al. 2017; no licence is stated",
        origin=(
            Remote(
                "https://www.dropbox.com/s/x2fpfqj0bpf8ep6/UniMiB-SHAR.zip?dl=1",
                "365a396729c0755b4ba8ef8ee0ba52a0621aa535282470546d8a663ff2567160",
            ),
        ),
        files=r"acc_(data|labels)\.mat",
        read=read,
        channels=("acc_x", "acc_y", "acc_z"),
        classes=CLASSES,
        rate_hz=50,
        window=WINDOW,
        step=WINDOW,
        windowed=True,
        published_recordings=tuple(f"subject {subject}" for subject in range(1, 31)),
        published_rows=11_771 * WINDOW,
        own_protocols={
            "random-10-fold": random_folds(
                10, "leaks: training and test share subjects and samples"
            )
        },
    )
]
