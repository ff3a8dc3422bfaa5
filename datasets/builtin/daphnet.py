"""Daphnet: freezing of gait in people with Parkinson's disease."""

from collections.abc import Iterator

from ..archive import Archive
from ..catalog import Spec
from ..download import UCI, UCI_LEGACY, Remote
from ..protocols import named
from ..recordings import Recording

RUNS = (2, 2, 3, 1, 2, 2, 2, 1, 1, 1)  # of each patient
RECORDINGS = tuple(
    f"S{patient:02}R{run + 1:02}" for patient, runs in enumerate(RUNS, 1) for run in range(runs)
)


def read(archive: Archive) -> Iterator[Recording]:
    for name in RECORDINGS:
        if (file := f"{name}.txt") in archive:
            table = archive.numbers(file, 11)
            labels = archive.classes(file, table[:, -1], range(3))
            table, labels = table[labels > 0], labels[labels > 0]  # 0 is outside the experiment
            if len(table):
                yield Recording(
                    name, int(name[1:3]), table[:, 1:-1], labels - 1, table[:, 0] / 1000
                )


DATASETS = [
    Spec(
        name="daphnet",
        summary="freezing of gait or not, 10 patients, accelerometers on ankle, thigh and trunk",
        credit="Bächlin et al. 2010, DOI 10.24432/C56K78; CC BY 4.0",
        origin=(
            Remote(
                f"{UCI}/245/daphnet+freezing+of+gait.zip",
                "27c6173b3acee75a69284903756b9011a00766c1bbb743c37fc884c5dbc39399",
            ),
            Remote(f"{UCI_LEGACY}/00245/dataset_fog_release.zip"),
        ),
        files=r"S\d\dR\d\d\.txt",
        read=read,
        channels=tuple(
            f"{place}_{direction}"
            for place in ("ankle", "thigh", "trunk")
            for direction in ("forward", "vertical", "lateral")
        ),
        classes=("no freeze", "freeze"),
        rate_hz=64,
        usual_rate_hz=32,
        window=64,
        step=32,
        published_recordings=RECORDINGS,
        published_rows=1_140_835,
        own_protocols={"hammerla": named(validation=["S09R01"], test=["S02R01", "S02R02"])},
        default_protocol="hammerla",
    )
]
