"""The one exception that means "the input is wrong", as opposed to "the program is"."""

from collections.abc import Iterable
from numbers import Integral


class UserError(ValueError):
    """A mistake that the user can correct. The message names the cause and the cure."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> UserError:
    """The error for a mistyped name, listing the valid ones."""
    return UserError(f"unknown {kind} {name!r}. Choose from: {', '.join(valid)}.")


def require_positive(limit: int | None = None, /, **options: int | None) -> None:
    """Refuse any of these options that is given and is not a whole number from 1 to `limit`."""
    for name, value in options.items():
        if value is not None and not (
            isinstance(value, Integral) and 0 < value <= (limit or value)
        ):
            bounds = f"from 1 to {limit:,}" if limit else "above 0"
            raise UserError(
                f"--{name.replace('_', '-')} must be a whole number {bounds}, not {value!r}."
            )
