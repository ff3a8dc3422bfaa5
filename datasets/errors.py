"""The one exception that means "the input is wrong", as opposed to "the program is"."""

from collections.abc import Iterable
from numbers import Integral


class UserError(ValueError):
    """A mistake that the user can correct. The message names the cause and the cure."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> UserError:
    """The error for a mistyped name, listing the valid ones."""
    return UserError(f"unknown {kind} {name!r}. Choose from: {', '.join(valid)}.")


def require_positive(**options: int | None) -> None:
    """Refuse any of these options that is given and is not a whole number above 0."""
    for name, value in options.items():
        if value is not None and not (isinstance(value, Integral) and value > 0):
            raise UserError(
                f"--{name.replace('_', '-')} must be a whole number above 0, not {value!r}."
            )
