"""HHAR: six activities, recorded by phones of four makes, each at a rate of its own."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ..archive import Archive
from ..catalog import Spec
from ..download import UCI, UCI_LEGACY, Remote
from ..recordings import Recording

if TYPE_CHECKING:
    from ..own.streams import Stream

RATE = 50
CLASSES = ("bike", "sit", "stand", "walk", "stairsup", "stairsdown")
FILES = ("Phones_accelerometer.csv", "Phones_gyroscope.csv")
CHUNK_ROWS = 500_000


def read(archive: Archive) -> Iterator[Recording]:
    """Phones with no gyroscope are left out."""
    from ..own.align import stretches

    (acc, acc_rows), (gyro, gyro_rows) = (_streams(archive, name) for name in FILES)
    rows = acc_rows + gyro_rows
    for user, device in sorted(acc.keys() & gyro.keys()):
        both = [acc.pop((user, device)), gyro.pop((user, device))]
        for _, samples, labels in stretches(both, RATE, Counter()):
            yield Recording(f"user {user}", user, samples, labels, source_rows=rows)
            rows = 0


def _streams(archive: Archive, name: str) -> tuple[dict[tuple[str, str], "Stream"], int]:
    """Each user's and device's rows in order of time, and how many the file has."""
    import pandas as pd

    from ..own.clock import period
    from ..own.streams import Stream

    types: dict[str, object] = {"Creation_Time": float, **dict.fromkeys("xyz", np.float32)}
    types |= dict.fromkeys(("User", "Device", "gt"), "category")
    codes = {label: code for code, label in enumerate(("null", *CLASSES), -1)}
    pieces, rows = defaultdict(list), 0
    with archive.parsing(name, streamed=True) as file:
        separator = "\t" if b"\t" in file.readline() else ","
        file.seek(0)
        options = {"usecols": list(types), "dtype": types, "na_filter": False}
        for chunk in pd.read_csv(file, sep=separator, chunksize=CHUNK_ROWS, **options):
            chunk["gt"] = chunk["gt"].map(codes.__getitem__).astype(np.int8)
            rows += len(chunk)
            for key, part in chunk.groupby(["User", "Device"], observed=True):
                pieces[key].append(part.drop(columns=["User", "Device"]))

    streams = {}
    for key in list(pieces):
        table = pd.concat(pieces.pop(key))
        nanoseconds, kept = np.unique(table["Creation_Time"], return_index=True)
        if len(kept) > 1:
            streams[key] = Stream(
                file=name,
                channels={axis: table[axis].to_numpy()[kept] for axis in "xyz"},
                labels=table["gt"].to_numpy()[kept],
                seconds=nanoseconds / 1e9,
                period=period(nanoseconds) / 1e9,
            )
    return streams, rows


DATASETS = [
    Spec(
        name="hhar",
        summary="6 activities, 9 people, the accelerometers and gyroscopes of several phones",
        credit="Stisen et al. 2015, DOI 10.24432/C5689X; CC BY 4.0",
        origin=(
            Remote(
                f"{UCI}/344/heterogeneity+activity+recognition.zip",
                "8c9f8dd5f50074feaad2c5cec5d927a4fc8366324de26079629a3de3aef0e124",
            ),
            Remote(
                f"{UCI_LEGACY}/00344/Activity%20recognition%20exp.zip",
                "d4c0c53b195b523859bf71f5a349d164c7a604a321ff6b0972fbed6e03b46582",
            ),
        ),
        files=r"Phones_(accelerometer|gyroscope)\.csv",
        read=read,
        channels=tuple(f"{sensor}_{axis}" for sensor in ("acc", "gyro") for axis in "xyz"),
        classes=CLASSES,
        rate_hz=RATE,
        window=2 * RATE,
        step=RATE,
        published_recordings=tuple(f"user {user}" for user in "abcdefghi"),
        published_rows=13_062_475 + 13_932_632,
    )
]
