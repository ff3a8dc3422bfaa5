"""Downloads that show progress, resume where they broke off, and are verified."""

import hashlib
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from .console import console, note
from .errors import UserError

UCI = "https://archive.ics.uci.edu/static/public"
UCI_LEGACY = "https://archive.ics.uci.edu/ml/machine-learning-databases"
TIMEOUT_SECONDS = 60
MAX_BYTES = 4 * 2**30


@dataclass(frozen=True)
class Remote:
    """An archive's address. A user's own has no checksum."""

    url: str
    sha256: str | None = None

    @property
    def cached_name(self) -> str:
        return (self.sha256 or hashlib.sha256(self.url.encode()).hexdigest())[:16]


class DownloadError(Exception):
    """Why one address did not deliver."""


@contextmanager
def downloaded(remotes: Sequence[Remote], folder: Path) -> Iterator[Path]:
    """The first archive that can be had. It stays in `folder` only if the block succeeds."""
    for remote in remotes:
        if (path := folder / remote.cached_name).exists():
            yield path
            return
    folder.mkdir(parents=True, exist_ok=True)
    causes = []
    for remote in remotes:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            path = Path(scratch) / "download"
            try:
                _fetch(remote, path, folder / f"{remote.cached_name}.part")
            except DownloadError as error:
                causes.append(str(error))
                continue
            yield path
            path.replace(folder / remote.cached_name)
            return
    urls = " or ".join(remote.url for remote in remotes)
    raise UserError(
        f"the download failed: {'; '.join(dict.fromkeys(causes))}.\n"
        f"Fetch {urls} yourself, and pass it as --source FILE."
    )


def _fetch(remote: Remote, path: Path, unfinished: Path) -> None:
    path.touch()
    with suppress(FileNotFoundError):
        unfinished.replace(path)  # moved, so that no other command appends to it
    try:
        _transfer(remote.url, path)
    except BaseException:
        # Only a checksum can tell whether pieces from different days belong together.
        if remote.sha256 and path.stat().st_size:
            path.replace(unfinished)
        raise
    if remote.sha256:
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != remote.sha256:
                raise DownloadError("the archive is truncated or wrong, as its SHA-256 differs")


def _transfer(url: str, path: Path) -> None:
    """Complete `path`, reconnecting for as long as each attempt gets further."""
    import requests

    note(f"Downloading {url}")
    while True:
        before = path.stat().st_size
        try:
            return _request(url, path, before)
        except requests.HTTPError as error:
            raise DownloadError(f"the server answered {error.response.status_code}") from error
        except requests.RequestException as error:
            if path.stat().st_size <= before:
                cause = f"it was truncated after {before:,} bytes" if before else "no connection"
                raise DownloadError(cause) from error


def _request(url: str, path: Path, offset: int) -> None:
    import requests
    from rich.progress import DownloadColumn, Progress, TransferSpeedColumn

    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={offset}-"} if offset else {})
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        if response.status_code == requests.codes.range_not_satisfiable:
            return  # there is nothing after what we have
        response.raise_for_status()
        if response.status_code != requests.codes.partial_content:
            offset = 0
        length = response.headers.get("Content-Length")
        total = offset + int(length) if length else None
        columns = (*Progress.get_default_columns(), DownloadColumn(), TransferSpeedColumn())
        with (
            Progress(
                *columns, console=console(), transient=True, disable=not console().is_terminal
            ) as bar,
            path.open("ab" if offset else "wb") as file,
        ):
            task = bar.add_task("", total=total, completed=offset)
            for chunk in response.iter_content(2**16):
                if (total or file.tell()) > MAX_BYTES:
                    raise DownloadError(f"it is over the limit of {MAX_BYTES >> 30} GB")
                bar.advance(task, file.write(chunk))
