"""Standard error, where progress and notes go."""

from functools import cache

from rich.console import Console


@cache
def console() -> Console:
    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def note(text: str) -> None:
    console().print("\n".join(map(printable, text.split("\n"))))


def printable(text: str) -> str:
    """On one line, with no control characters for a terminal to act on."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else " " for char in text)
