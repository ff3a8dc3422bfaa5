"""What each column of a table is, by its name."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches

from ..errors import UserError
from .layout import MAX_CHANNELS, Layout
from .names import folded

_SUFFIX = r"( ?(id|no|nr|num|number|name|code|idx|index|type))?"
USUAL = {
    "subject": rf"(subject|subj|user|participant|person|volunteer|patient){_SUFFIX}|pid",
    "label": r"gt|ground truth|((activity|class|gesture) )?"
    rf"(label|activity|class|gesture|exercise|target)s?{_SUFFIX}",
    "recording": rf"(recording|session|trial|run|take|experiment|file){_SUFFIX}",
    "time": r"(.* )?(time|timestamps?|datetime|date|epoch|elapsed|unixtime|uptime)( (?!domain).*)?"
    r"|(t|ts)( (s|ms|us|ns))?|s|secs?|seconds|ms|millis|milliseconds|micros|nanos",
}
# Numbers that count or describe the rows, and would tell a model who or when.
_ID = (
    r"|no|nr|n|unnamed.*|level \d|(.* )?(id|idx|index|counter)|.*index level.*|age|sex|gender"
    rf"|(row|line|sample|frame|packet|seq|sequence|rep|repetition|set|fold|split|window|device){_SUFFIX}"
    r"|(.* )?(subject|user|participant|label|activity|class|session|recording)(?! acc| gyr)( .*)?"
)


def words(name: str) -> str:
    """A name in lower case, with single spaces between its words."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()


def key(name: str) -> str:
    """The same for all spellings of a name."""
    return re.sub(r"[\W_]", "", folded(name))


def usual_role(name: str) -> str | None:
    return next((role for role, names in USUAL.items() if re.fullmatch(names, words(name))), None)


@dataclass
class Columns:
    """Places in the header. A role may have several candidates."""

    roles: dict[str, list[int]] = field(default_factory=lambda: {role: [] for role in USUAL})
    channels: dict[str, int] = field(default_factory=dict)
    left_out: dict[int, str] = field(default_factory=dict)  # with the reason

    @classmethod
    def of(
        cls, table: str, header: list[str], numeric: list[bool], layout: Layout, wanted: set[str]
    ) -> "Columns":
        """`wanted` holds the keys of the channels that were asked for, if any were."""
        columns = cls()
        keys = [key(name) for name in header]
        for role in USUAL:
            name = getattr(layout, f"{role}_column")
            if name and key(name) not in keys:
                raise UserError(
                    f"{table} has no column {name!r} for --{role}-column. "
                    f"It has: {listed(header, name)}."
                )
            name = name or getattr(layout.trained, f"{role}_column", None)
            columns.roles[role] = [n for n, k in enumerate(keys) if name and k == key(name)]
        named = {role: list(places) for role, places in columns.roles.items()}

        for place, name in enumerate(header):
            usual = usual_role(name)
            if any(place in places for places in named.values()):
                continue
            if usual and not named[usual] and keys[place] not in wanted:
                columns.roles[usual].append(place)
            elif wanted and keys[place] not in wanted:
                columns.left_out[place] = "it is not one of the channels asked for"
            elif not wanted and (reason := _no_channel(name, usual, numeric[place])):
                columns.left_out[place] = reason
            elif any(keys[other] == keys[place] for other in columns.channels.values()):
                raise UserError(f"{table} has two columns named {name!r}. Rename one.")
            elif len(columns.channels) == MAX_CHANNELS:
                raise UserError(f"{table} is over the limit of {MAX_CHANNELS:,} channels.")
            else:
                columns.channels[name] = place
        return columns


def _no_channel(name: str, role: str | None, numeric: bool) -> str | None:
    if role or re.fullmatch(_ID, words(name)):
        return "it is an index or id"
    if words(name).startswith("absolute"):
        return "it is a magnitude derived from other channels"
    return None if numeric else "it holds text"


def listed(names: list[str], near: str) -> str:
    """Names for a message: all, or of many those that are most like `near`."""
    if len(names) <= 12:
        return ", ".join(map(repr, names))
    return ", ".join([*map(repr, get_close_matches(near, names, 8, 0)), "..."])
