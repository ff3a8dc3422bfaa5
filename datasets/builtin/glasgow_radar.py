"""Glasgow's radar signatures of six activities, each file as one time-Doppler map."""

import re
from collections.abc import Iterator
from typing import IO

import numpy as np

from .. import radar
from ..archive import Archive
from ..catalog import Spec
from ..download import Remote
from ..protocols import random_folds
from ..recordings import UNLABELLED, Recording

CLASSES = ("walk", "sit down", "stand up", "pick up", "drink", "fall")
FILE = r"([1-7]) [^/]*/(?:[^/]*/)?([1-6])P(\d+)A(\d+)R\d+[^/]*\.dat"


def read(archive: Archive) -> Iterator[Recording]:
    yield from archive.each(_recording)


def _recording(path: str, file: IO[bytes]) -> Recording:
    *_, found = re.finditer(rf"(?:^|/){FILE}$", path, re.IGNORECASE)
    campaign, activity, person, again = map(int, found.groups())
    # Numbers are reused for other people in other campaigns, but for this one.
    subject = f"{5 if (campaign, person) == (6, 8) else campaign}-P{person:02}"
    label = activity - 1 if activity == again else UNLABELLED  # a few names contradict themselves
    image = radar.doppler_map(*radar.read_chirps(file))
    return Recording(f"campaign {campaign}", subject, image, np.full(len(image), label))


DATASETS = [
    Spec(
        name="glasgow-radar",
        summary="6 activities seen by a 5.8 GHz FMCW radar, as time-Doppler maps",
        credit="Fioranelli et al. 2019, DOI 10.5525/gla.researchdata.848; CC BY 4.0",
        origin=(
            Remote(
                "https://researchdata.gla.ac.uk/848/20/Dataset_848.7z",
                "652f9adc2c9921f9fa08ba2de2d40e3f357d89a91f1b13ac790bc68f4f54ae61",
            ),
        ),
        files=FILE,
        read=read,
        channels=tuple(f"Doppler {hertz:.0f}" for hertz in radar.DOPPLER_HZ),
        classes=CLASSES,
        rate_hz=radar.TIME_BINS / radar.SECONDS,
        window=radar.TIME_BINS,
        step=radar.TIME_BINS,
        windowed=True,
        published_recordings=tuple(f"campaign {number}" for number in range(1, 8)),
        published_rows=1_754 * radar.TIME_BINS,
        own_protocols={
            "random-5-fold": random_folds(
                5, "shares subjects: training and test have the same people"
            )
        },
    )
]
