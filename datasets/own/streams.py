"""A table's rows, sorted into streams: one sensor in one recording of one subject."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import UserError
from ..recordings import UNLABELLED
from . import clock
from .cells import Block, Table, is_text, numbers
from .columns import Columns
from .layout import MAX_CLASSES, TIME_UNITS, Layout
from .names import Names


@dataclass(kw_only=True)
class Stream:
    file: str
    subject: int = -1  # numbered by `Sorter.names`; -1 if there is none
    recording: tuple[int, ...] = ()
    sensor: str = ""
    channels: dict[str, NDArray[np.float32]]
    labels: NDArray
    seconds: NDArray | None = None
    period: float = 0.0  # of `seconds`


@dataclass
class Sorter:
    """Turns tables into streams. Names are numbered alike in all of them."""

    layout: Layout
    rate: float | None
    notes: list[str]
    names: dict[str, Names] = field(default_factory=lambda: defaultdict(Names))

    def streams(self, table: Table, columns: Columns, fields: dict[str, str]) -> Iterator[Stream]:
        """`fields` is what the file's path says, which counts before its columns."""
        roles = {role: [] if role in fields else found for role, found in columns.roles.items()}
        values, ids, timer = self._read(table, columns, roles)
        rows = len(next(iter(values.values()), ()))
        if not rows:
            return

        def numbered(role: str) -> list[NDArray]:
            if role in fields or not roles[role]:
                return [np.broadcast_to(np.int32(self.names[role].number(fields.get(role))), rows)]
            return [self._renumbered(*ids[place], self.names[role]) for place in roles[role]]

        for role in ("subject", "label"):
            roles[role] = self._one_of(table, role, roles[role], ids)
        (labels,), keys = numbered("label"), [*numbered("subject"), *numbered("recording")]
        ids.clear()
        if len(self.names["label"]) > MAX_CLASSES:
            raise UserError(
                f"{table.name} is over the limit of {MAX_CLASSES:,} labels. Check --label-column."
            )
        for chosen in _groups(keys, by_runs=timer is None):
            subject, *recording = (int(numbers[chosen][0]) for numbers in keys)
            stream = Stream(
                file=table.name,
                subject=subject,
                recording=tuple(recording),
                sensor=fields.get("sensor", ""),
                channels={name: values[place][chosen] for name, place in columns.channels.items()},
                labels=labels[chosen],
            )
            if timer is None or self._set_clock(stream, table, timer, values[timer][chosen]):
                yield stream

    def _read(
        self, table: Table, columns: Columns, roles: dict[str, list[int]]
    ) -> tuple[dict[int, NDArray], dict[int, tuple[NDArray, Names]], int | None]:
        """The numbers and the names in each column that is needed, and the time column's place."""
        names = {n: Names() for role in ("subject", "label", "recording") for n in roles[role]}
        kept: dict[int, bytearray] = defaultdict(bytearray)  # which grows without a second copy
        timer, untimed = None, 0
        for block in table.blocks:
            if not len(block.columns[0]):
                continue
            if not kept:
                timer = _finest_clock(table, block, roles["time"])
                _refuse_interleaving(table, block, columns)
            with np.errstate(over="ignore"):
                found: dict[int, NDArray] = {
                    n: numbers(table, block, n).astype(np.float32)
                    for n in columns.channels.values()
                }
            filled = np.any([~np.isnan(values) for values in found.values()], axis=0)
            for place in names:
                found[place] = _numbers_of(block.columns[place], names[place])
                filled |= found[place] != UNLABELLED
            for place in roles["subject"]:
                if (empty := filled & (found[place] < 0)).any():
                    raise block.fault(int(empty.argmax()), f"its {table.header[place]!r} is empty")
            if timer is not None:
                found[timer] = clock.times(table, block, timer)
                untimed += int(np.sum(filled & ~np.isfinite(found[timer])))
                filled = np.isfinite(found[timer])
            for place, values in found.items():
                kept[place] += np.ascontiguousarray(values if filled.all() else values[filled]).data
        if untimed:
            self.notes.append(f"{table.name}: {untimed:,} rows are left out, as they have no time")
        whole = {place: np.frombuffer(kept[place], found[place].dtype) for place in kept}
        pa.default_memory_pool().release_unused()
        ids = {place: (whole.pop(place), names[place]) for place in names if place in whole}
        return whole, ids, timer

    @staticmethod
    def _renumbered(numbers: NDArray, own: Names, shared: Names) -> NDArray:
        table = [shared.number(*own.spelling(number)) for number in range(len(own))]
        return np.asarray(np.array([*table, -1], np.min_scalar_type(-len(shared) - 1))[numbers])

    @staticmethod
    def _one_of(
        table: Table, role: str, places: list[int], ids: dict[int, tuple[NDArray, Names]]
    ) -> list[int]:
        """Of several columns that say the same, such as a code and a name, the one with text."""
        for place in places[1:]:
            a, b = ids[places[0]][0], ids[place][0]
            pairs = np.unique(a.astype(np.int64) << 32 | b.astype(np.uint32))
            if not len(pairs) == len(np.unique(a)) == len(np.unique(b)):
                names = " or ".join(repr(table.header[n]) for n in (places[0], place))
                raise UserError(f"{table.name}: the {role} may be {names}. Pass --{role}-column.")
        return sorted(places, key=table.numeric.__getitem__)[:1]

    def _set_clock(self, stream: Stream, table: Table, timer: int, stamps: NDArray) -> bool:
        """False if the stream is too short to have a rate."""
        if len(stamps) < 3:
            return False
        name = table.header[timer]
        where = f"the time column {name!r} of {table.name}"
        stamps, order = clock.in_order(where, stamps)
        step = clock.period(stamps)
        unit = self.layout.time_unit or clock.named_unit(name) if table.numeric[timer] else "s"
        unit = unit or (self.layout.trained or self.layout).time_unit
        scale = TIME_UNITS[unit] if unit else clock.unit_seconds(where, stamps, step, self.rate)
        stream.seconds, stream.period = stamps * scale if scale != 1 else stamps, step * scale
        stream.channels = {name: values[order] for name, values in stream.channels.items()}
        stream.labels = stream.labels[order]
        return True


def _numbers_of(cells: pa.Array, names: Names) -> NDArray:
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    runs = pc.run_end_encode(cells.cast(pa.string()))  # names change seldom
    lengths = np.diff(np.from_dlpack(runs.run_ends), prepend=0)
    encoded = runs.values.dictionary_encode(null_encoding="encode")
    indices: NDArray = np.from_dlpack(encoded.indices)
    counts = np.bincount(indices, lengths).astype(int).tolist()
    table = list(map(names.number, encoded.dictionary.to_pylist(), counts))
    return np.repeat(np.array(table, np.int32)[indices], lengths)


def _finest_clock(table: Table, block: Block, places: list[int]) -> int | None:
    """The time column that tells the most rows apart, or the first of those that do."""
    return max(places, key=lambda n: len(block.columns[n][:1000].unique()), default=None)


def _refuse_interleaving(table: Table, block: Block, columns: Columns) -> None:
    """Rows of several sensors in turn would read as one sensor that jumps about."""
    for place in columns.left_out:
        if is_text(cells := block.columns[place][:1000]) and not table.numeric[place]:
            changes = pc.not_equal(cells[1:], cells[:-1]).true_count
            if len(cells.unique()) <= 10 and changes > max(20, len(cells) / 3):
                raise UserError(
                    f"{table.name}: column {table.header[place]!r} keeps changing, as if the rows "
                    "mixed sensors. Give each sensor its own file or columns, or remove the column."
                )


def _groups(keys: list[NDArray], *, by_runs: bool) -> list[slice | NDArray]:
    """The rows of each key. With no clock to show what belongs together, each run stands alone."""
    changes = np.flatnonzero(np.any([key[1:] != key[:-1] for key in keys], axis=0)) + 1
    edges = [0, *changes.tolist(), len(keys[0])]
    runs = defaultdict(list)
    firsts = zip(*(key[edges[:-1]].tolist() for key in keys), strict=True)
    for start, stop, first in zip(edges, edges[1:], firsts, strict=False):
        runs[start if by_runs else first].append(slice(start, stop))
    return [spans[0] if len(spans) == 1 else np.r_[*spans] for spans in runs.values()]
