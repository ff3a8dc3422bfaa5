"""Options whose value is a list."""

from collections.abc import Iterable


def items(value: object) -> list[str]:
    """A list, a single value or comma-separated text, as a list of texts."""
    values = value.split(",") if isinstance(value, str) else value
    return [str(item).strip() for item in (values if isinstance(values, Iterable) else [values])]
