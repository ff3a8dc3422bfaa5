"""From a user's tables to recordings."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median_low
from typing import TYPE_CHECKING

import numpy as np

from ..errors import UserError
from ..recordings import Recording
from ..resampling import MAX_RATE
from .align import Stretch, stretches
from .cells import Table
from .clock import round_rate
from .columns import Columns, key, listed
from .files import SENSOR, find_files
from .layout import NO_SUBJECT, Layout, Reading
from .streams import Sorter, Stream
from .tables import frame_table, read_table

if TYPE_CHECKING:
    import pandas as pd

# A table, what its path says, and the recording that it is a sensor of.
Part = tuple[Table | None, dict[str, str], str]


def read_tables(source: "Path | pd.DataFrame", layout: Layout, rate: float | None) -> Reading:
    """`rate` is what timed rows are resampled to, and what untimed rows are taken to have."""
    notes: list[str] = []
    sorter = Sorter(layout, rate, notes)
    with ExitStack() as stack:
        if isinstance(source, Path):
            files = find_files(source, layout.pattern, stack, notes)
            parts: Iterable[Part] = (
                (read_table(file.member, layout), file.fields, file.take) for file in files
            )
        else:
            parts = [(frame_table(source, layout), {}, "")]
        takes = _takes(parts, sorter)
    if not takes:
        named = f"none of the channels {listed(list(layout.channels or ()), '')}"
        name = source if isinstance(source, Path) else "the data frame"
        raise UserError(f"{name} has {named if layout.channels else 'no rows of sensor values'}.")
    if not layout.channels:
        _drop_false_channels([stream for take in takes for stream in take], notes)
    channels, orders = _match_channels(takes, layout.channels)
    rate = rate or _rate(takes)
    labels = sorter.names["label"]
    return Reading(
        channels=channels,
        classes=tuple(map(labels.name, labels.in_order())),
        rate_hz=rate,
        recordings=_recordings(takes, orders, rate, sorter),
        notes=notes,
    )


def _takes(parts: Iterable[Part], sorter: Sorter) -> list[list[Stream]]:
    """The streams that were recorded together."""
    takes: dict[tuple, list[Stream]] = defaultdict(list)
    left_out: dict[str, str] = {}
    asked = {key(name) for name in sorter.layout.channels or ()}
    for table, fields, take in parts:
        if table is None:
            continue
        wanted = asked | {name.removeprefix(key(fields.get("sensor", ""))) for name in asked}
        columns = Columns.of(table.name, table.header, table.numeric, sorter.layout, wanted)
        if not columns.channels:
            sorter.notes.append(f"{table.name} is left out: it has none of the channels")
            continue
        left_out |= {table.header[place]: why for place, why in columns.left_out.items()}
        runs: Counter[tuple] = Counter()
        for stream in sorter.streams(table, columns, fields):
            runs[who := (stream.subject, stream.recording)] += 1
            takes[take, *who, runs[who]].append(stream)
    sorter.notes += [f"column {name!r} is left out: {why}" for name, why in left_out.items()]

    # Beside files that are named for sensors, apps save others, such as Battery.csv.
    beside = {Path(s.file).parent for take in takes.values() if len(take) > 1 for s in take}
    for name, (stream, *_) in list(takes.items()):
        if not stream.sensor and Path(stream.file).parent in beside:
            sorter.notes.append(f"{stream.file} is left out: it is not named for a motion sensor")
            del takes[name]
    return list(takes.values())


def _drop_false_channels(streams: list[Stream], notes: list[str]) -> None:
    """Columns with no value at all, and any that is the label again under another name."""
    for name in dict.fromkeys(name for stream in streams for name in stream.channels):
        holders = [stream for stream in streams if name in stream.channels]
        if all(np.isnan(stream.channels[name]).all() for stream in holders):
            why = "it is empty"
        elif _is_label(holders, name):
            why = "it is the label as a number"
        else:
            continue
        notes.append(f"column {name!r} is left out: {why}")
        for stream in holders:
            del stream.channels[name]


def _is_label(streams: list[Stream], name: str) -> bool:
    codes: dict[int, float] = {}
    for stream in streams:
        values, labels = stream.channels[name], stream.labels
        if (np.nan_to_num(values[:1000], posinf=0, neginf=0) % 1).any():
            return False
        for label in np.unique(labels[labels >= 0]).tolist():
            found = values[labels == label]
            if (found != codes.setdefault(label, found[0])).any():
                return False
    return len(set(codes.values())) == len(codes) > 1


def _match_channels(
    takes: list[list[Stream]], asked: tuple[str, ...] | None
) -> tuple[tuple[str, ...], list[list[int]]]:
    """The channels' names, and where they are among the columns of each take."""

    def full_name(take: list[Stream], stream: Stream, name: str) -> str:
        return f"{stream.sensor} {name}" if len(take) > 1 and not SENSOR.search(name) else name

    richest = max(takes, key=lambda take: sum(len(stream.channels) for stream in take))
    channels = asked or tuple(full_name(richest, s, name) for s in richest for name in s.channels)
    if not channels:
        raise UserError(f"{richest[0].file} has no column of sensor values.")
    orders = []
    for take in takes:
        columns = [(stream, name) for stream in take for name in stream.channels]
        places = defaultdict(list)
        for place, (stream, name) in enumerate(columns):
            for spelling in {key(name), key(stream.sensor + name)}:
                places[spelling].append(place)
        for channel in channels:
            if len(found := places[key(channel)]) != 1:
                files = " and ".join(dict.fromkeys(stream.file for stream in take))
                has = listed([full_name(take, *column) for column in columns], channel)
                raise UserError(
                    f"{files}: {'a second' if found else 'no'} channel {channel!r} among {has}."
                    "\nChoose the channels with --channels, or put {sensor} in --pattern."
                )
        orders.append([places[key(channel)][0] for channel in channels])
    return channels, orders


def _rate(takes: list[list[Stream]]) -> float | None:
    """That of the quickest sensor, in a typical recording."""
    if not all(stream.period for take in takes for stream in take):
        return None
    rate = median_low(1 / min(stream.period for stream in take) for take in takes)
    if not 1 / MAX_RATE <= rate <= MAX_RATE:
        raise UserError(
            f"the times in {takes[0][0].file} give a rate of {rate:.3g} Hz. Check --time-column "
            "and --time-unit."
        )
    return round_rate(rate)


def _recordings(
    takes: list[list[Stream]], orders: list[list[int]], rate: float | None, sorter: Sorter
) -> Iterator[Recording]:
    names, counts = sorter.names, Counter[str]()
    subjects = names["subject"].subjects()
    classes = np.r_[np.argsort(names["label"].in_order()), -1].astype(np.int16)
    several_files = len({take[0].file for take in takes}) > 1
    seen: dict[bytes, str] = {}
    while takes:
        take, order = takes.pop(0), orders.pop(0)
        first = take[0]
        if subjects and first.subject < 0:
            raise UserError(f"{first.file} names no subject, and other files do. Add its subject.")
        subject = subjects.get(first.subject, NO_SUBJECT)
        given = [names["recording"].name(number) for number in first.recording if number >= 0]
        titles = [*[subject] * bool(subjects), *(given or [first.file] * several_files)]
        name = " ".join(map(str, titles)) or "recording"
        if several_files:  # a copy could land on both sides of a split
            digest = hashlib.sha256(first.labels[:1].tobytes())
            for values in first.channels.values():
                digest.update(np.ascontiguousarray(values).data)
            if (original := seen.setdefault(digest.digest(), first.file)) != first.file:
                sorter.notes.append(f"{first.file} is left out: it is a copy of {original}")
                continue
        for start, samples, labels in _stretches(take, rate, counts):
            samples = samples if order == list(range(samples.shape[1])) else samples[:, order]
            yield Recording(name, subject, samples, classes[labels], start=start)
    sorter.notes += [f"{count:,} {what}" for what, count in counts.items() if count]


def _stretches(take: list[Stream], rate: float | None, counts: Counter[str]) -> Iterable[Stretch]:
    if rate and all(stream.period for stream in take):
        return stretches(take, rate, counts)
    if len({len(stream.labels) for stream in take}) > 1:
        files = " and ".join(stream.file for stream in take)
        raise UserError(f"{files} differ in length, and need a time column to be aligned.")
    samples = np.stack([values for stream in take for values in stream.channels.values()], axis=1)
    return [Stretch(0.0, samples, max((stream.labels for stream in take), key=np.max))]
