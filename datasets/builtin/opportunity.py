"""Opportunity: a morning in a kitchen, recorded by body-worn sensors and labelled twice."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from ..archive import Archive
from ..catalog import Spec
from ..download import UCI, UCI_LEGACY, Remote
from ..protocols import named
from ..recordings import Recording

RUNS = ("ADL1", "ADL2", "ADL3", "ADL4", "ADL5", "Drill")
RECORDINGS = tuple(f"S{subject}-{run}" for subject in range(1, 5) for run in RUNS)
WIDTH = 250


def _axes(*quantities: str) -> list[str]:
    return [quantity + axis for quantity in quantities for axis in "XYZ"]


def _body_columns() -> dict[int, str]:
    """The publisher's names of columns 1 to 133, less the quaternions."""
    straps = ["RKN^", "HIP", "LUA^", "RUA_", "LH", "BACK"]
    straps += ["RKN_", "RWR", "RUA^", "LUA_", "LWR", "RH"]
    jacket = [*_axes("acc", "gyro", "magnetic"), *["Quaternion"] * 4]
    shoe = [*_axes("Eu"), "Nav_Ax", "Nav_Ay", "Nav_Az", "Body_Ax", "Body_Ay", "Body_Az"]
    shoe += [*_axes("AngVelBodyFrame", "AngVelNavFrame"), "Compass"]
    names = [f"Accelerometer {place} {signal}" for place in straps for signal in _axes("acc")]
    names += [
        f"IMU {place} {signal}"
        for place in ("BACK", "RUA", "RLA", "LUA", "LLA")
        for signal in jacket
    ]
    names += [f"IMU {place} {signal}" for place in ("L-SHOE", "R-SHOE") for signal in shoe]
    return {column: name for column, name in enumerate(names, 1) if "Quaternion" not in name}


CHANNELS = _body_columns()
LOCOMOTION = {0: "Null", 1: "Stand", 2: "Walk", 4: "Sit", 5: "Lie"}
GESTURES = {
    0: "Null",
    406516: "Open Door 1",
    406517: "Open Door 2",
    404516: "Close Door 1",
    404517: "Close Door 2",
    406520: "Open Fridge",
    404520: "Close Fridge",
    406505: "Open Dishwasher",
    404505: "Close Dishwasher",
    406519: "Open Drawer 1",
    404519: "Close Drawer 1",
    406511: "Open Drawer 2",
    404511: "Close Drawer 2",
    406508: "Open Drawer 3",
    404508: "Close Drawer 3",
    408512: "Clean Table",
    407521: "Drink from Cup",
    405506: "Toggle Switch",
}


def read(archive: Archive, label_column: int, codes: list[int]) -> Iterator[Recording]:
    def parse(name: str) -> Recording:
        table = archive.numbers(f"{name}.dat", WIDTH, [0, *CHANNELS, label_column])
        labels = archive.classes(f"{name}.dat", table[:, -1], codes)
        return Recording(
            name, int(name[1]), table[:, 1:-1].astype(np.float32), labels, table[:, 0] / 1000
        )

    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        yield from pool.map(parse, [name for name in RECORDINGS if f"{name}.dat" in archive])


_SHA256 = "3df913b5e5a987d309596350385087737784c9d4b811389536eb3a9bcaf6f1d0"
_challenge = partial(
    named,
    validation=("S2-ADL3", "S3-ADL3"),
    test=("S2-ADL4", "S2-ADL5", "S3-ADL4", "S3-ADL5"),
    caveat="shares subjects: those of validation and test also appear in training",
)

DATASETS = [
    Spec(
        name=name,
        summary=f"{len(classes) - 1} {kind} and Null, 4 people, 113 body-worn channels",
        credit="Roggen et al. 2010, DOI 10.24432/C5M027; CC BY 4.0",
        origin=(
            Remote(f"{UCI}/226/opportunity+activity+recognition.zip", _SHA256),
            Remote(f"{UCI_LEGACY}/00226/OpportunityUCIDataset.zip", _SHA256),
        ),
        files=r"S[1-4]-(ADL[1-5]|Drill)\.dat",
        read=partial(read, label_column=label_column, codes=list(classes)),
        channels=tuple(CHANNELS.values()),
        classes=tuple(classes.values()),
        rate_hz=30,
        window=30,
        step=15,
        label_by_last_sample=True,
        published_recordings=RECORDINGS,
        published_rows=869_387,
        own_protocols={
            "harnas": _challenge(),
            "ordonez": _challenge(unused=[f"S4-{run}" for run in RUNS], window=(24, 12)),
        },
        default_protocol="harnas",
    )
    for name, kind, label_column, classes in (
        ("opportunity", "gestures", 249, GESTURES),
        ("opportunity-locomotion", "modes of locomotion", 243, LOCOMOTION),
    )
]
