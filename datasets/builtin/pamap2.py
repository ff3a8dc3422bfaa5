"""PAMAP2: twelve activities, recorded by three inertial units and a heart-rate monitor."""

from collections.abc import Iterator

import numpy as np

from ..archive import Archive
from ..catalog import Spec
from ..download import UCI, UCI_LEGACY, Remote
from ..protocols import named
from ..recordings import Recording

SUBJECTS = range(101, 110)
ACTIVITIES = {
    **dict(enumerate(("lying", "sitting", "standing", "walking", "running", "cycling"), 1)),
    **{7: "Nordic walking", 12: "upstairs", 13: "downstairs", 16: "vacuuming", 17: "ironing"},
    24: "rope jumping",
}
# Each unit's second accelerometer saturates, and its orientation is invalid.
CHANNELS = {2: "heart_rate"} | {
    first + offset + number: f"{place}_{signal}"
    for place, first in (("hand", 3), ("chest", 20), ("ankle", 37))
    for offset, signals in (
        (0, ["temperature"]),
        *(
            (n, [f"{kind}_{axis}" for axis in "xyz"])
            for n, kind in ((1, "acc"), (7, "gyro"), (10, "mag"))
        ),
    )
    for number, signal in enumerate(signals)
}


def read(archive: Archive) -> Iterator[Recording]:
    for subject in SUBJECTS:
        if (file := f"subject{subject}.dat") in archive:
            table = archive.numbers(file, 54, [0, 1, *CHANNELS], gaps_at_end=True)
            labels = archive.classes(file, table[:, 1], [0, *ACTIVITIES]) - 1  # 0 is in between
            yield Recording(
                file[:-4], subject, table[:, 2:].astype(np.float32), labels, table[:, 0]
            )


DATASETS = [
    Spec(
        name="pamap2",
        summary="12 activities, 9 people, units on hand, chest and ankle, and heart rate",
        credit="Reiss and Stricker 2012, DOI 10.24432/C5NW2H; CC BY 4.0",
        origin=(
            Remote(
                f"{UCI}/231/pamap2+physical+activity+monitoring.zip",
                "76b3580bd5a804121f507717cb498c66a312ef5c774f4a78ac470e6558add352",
            ),
            Remote(
                f"{UCI_LEGACY}/00231/PAMAP2_Dataset.zip",
                "6c2282b5b52775cd0588d450d10a315260c94fa3228b9fe453f48c47fda106f4",
            ),
        ),
        files=r"Protocol/subject10\d\.dat",
        read=read,
        channels=tuple(CHANNELS.values()),
        classes=tuple(ACTIVITIES.values()),
        rate_hz=100,
        usual_rate_hz=100 / 3,
        window=512,
        step=100,
        published_recordings=tuple(f"subject{subject}" for subject in SUBJECTS),
        published_rows=2_872_533,
        own_protocols={"hammerla": named(validation=["subject105"], test=["subject106"])},
        default_protocol="hammerla",
    )
]
