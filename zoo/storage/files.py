"""Rules for every file that the zoo writes."""

import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from ..datasets.errors import UserError


def slug(text: str) -> str:
    """A user's text as part of a file name."""
    return re.sub(r"[^A-Za-z0-9.]+", "-", text)[:60].strip("-.") or "unnamed"


def folder_of(dataset: str, out: Path) -> Path:
    """Where a data set's runs go. With no dot, it cannot be mistaken for the data's own file."""
    return out / slug(dataset).replace(".", "-")


def write_atomically(path: Path, content: bytes) -> None:
    """Readers see the old file or the whole new one, whatever happens to this process."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with scratch.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        scratch.unlink(missing_ok=True)


def frozen(fields: dict[str, Any]) -> dict[str, Any]:
    """Fields read from JSON, with their lists as tuples again."""
    return {name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()}


class NewerFormatError(UserError):
    """A file that a later release wrote."""


def check_format(path: Path, found: object, known: int) -> None:
    if not isinstance(found, int):
        raise TypeError(f"its format is {found!r}, not a whole number")
    if found > known:
        raise NewerFormatError(
            f"{path} has format {found}, and this release reads {known}. Upgrade keras-har-zoo."
        )


def reading(path: Path, kind: str, known_format: int) -> AbstractContextManager[dict[str, Any]]:
    return parsing(path.read_bytes(), path, kind, known_format)


@contextmanager
def parsing(content: bytes, path: Path, kind: str, known_format: int) -> Iterator[dict[str, Any]]:
    """The fields of a stored JSON file. If the block cannot use them, the file is damaged."""
    try:
        fields = json.loads(content)
        check_format(path, fields.pop("format"), known_format)
        yield fields
    except NewerFormatError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise UserError(f"the {kind} {path} is damaged ({cause}). Restore or delete it.") from error
