"""Which channels form a sensor."""

import re
from collections import defaultdict
from collections.abc import Sequence

from .errors import UserError

Sensors = Sequence[Sequence[int]]  # the channels of each
_AXIS = re.compile(r"(?<![a-z])[xyz](?![a-z])|[xyz]$", re.IGNORECASE)


def sensors_of(channels: Sequence[str]) -> Sensors:
    """Channels whose names differ only in x, y or z. If no name has one, each three in turn."""
    if not any(map(_AXIS.search, channels)):
        return checked_sensors(None, len(channels))
    groups = defaultdict(list)
    for place, name in enumerate(channels):
        groups[_AXIS.sub("", name)].append(place)
    return list(groups.values())


def checked_sensors(sensors: Sensors | None, channels: int) -> Sensors:
    if sensors is None:
        return [list(range(first, min(first + 3, channels))) for first in range(0, channels, 3)]
    if not (sensors and all(group and set(group) <= set(range(channels)) for group in sensors)):
        raise UserError(f"sensors must be lists of channels from 0 to {channels - 1}: {sensors}.")
    return sensors
