"""Standard error, where progress and notes go."""

from functools import cache

from rich.console import Console


@cache
def console() -> Console:
    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def note(text: str) -> None:
    console().print(text)
