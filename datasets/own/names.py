"""Labels and subjects as people type them: spaces, letter case and `1.0` make no difference."""

import re
import unicodedata
from collections import Counter, defaultdict


def spelled(value: object) -> str:
    text = " ".join(str(value).split())
    whole = re.fullmatch(r"(-?\d{1,18})([.,]0+)?", text, re.ASCII)
    return str(int(whole[1])) if whole else text


def folded(text: str) -> str:
    """The same for all cases and encodings of the same letters."""
    return unicodedata.normalize("NFKC", text).casefold()


def natural_order(text: str) -> list[str]:
    """A sort key under which `s2` comes before `s10`."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", text)]


class Names:
    """Gives each distinct name a number. The empty name is -1."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._spellings: dict[int, Counter[str]] = defaultdict(Counter)

    def __len__(self) -> int:
        return len(self._numbers)

    def number(self, value: object, rows: int = 1) -> int:
        if value is None or not (text := spelled(value)):
            return -1
        number = self._numbers.setdefault(folded(text), len(self._numbers))
        self._spellings[number][text] += rows
        return number

    def spelling(self, number: int) -> tuple[str, int]:
        """The commonest, and its rows."""
        return self._spellings[number].most_common(1)[0]

    def name(self, number: int) -> str:
        return self.spelling(number)[0]

    def in_order(self) -> list[int]:
        return [self._numbers[key] for key in sorted(self._numbers, key=natural_order)]

    def subjects(self) -> dict[int, int | str]:
        """Each number's name, as a whole number if all are."""
        names = {number: self.name(number) for number in self._numbers.values()}
        whole = all(re.fullmatch(r"\d{1,18}", name, re.ASCII) for name in names.values())
        return {number: int(name) if whole else name for number, name in names.items()}
