"""From a source to a corpus, downloading and parsing only the first time."""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any

import platformdirs

from .archive import files_on_disk, open_archive
from .catalog import Spec
from .corpus import Corpus, write_corpus
from .download import Remote, downloaded
from .errors import UserError
from .recordings import Recording
from .resampling import at_rate

# Raise this when a reader or the stored layout changes, so that sources are parsed again.
PARSER_VERSION = 2

About = dict[str, Any]  # what else a parser found, as JSON


def cache_folder() -> Path:
    folder = os.environ.get("ZOO_CACHE") or platformdirs.user_cache_dir("keras-har-zoo")
    return Path(folder).expanduser().resolve()


def stamp(paths: Iterable[Path], *options: object) -> str:
    """Changes whenever the files or the options do, without reading the files."""
    stats = ((path, path.stat()) for path in paths)
    identity = [(str(path), s.st_size, s.st_mtime_ns, s.st_ctime_ns) for path, s in stats]
    return hashlib.sha256(repr([identity, options]).encode()).hexdigest()[:16]


def cached(
    name: str, key: str | None, parse: Callable[[], tuple[Iterable[Recording], About]]
) -> tuple[Corpus, About]:
    """What `parse` gives. It is not called if an earlier call had this `key`."""
    folder = cache_folder() / f"parsed-{PARSER_VERSION}" / name
    pointer = folder / f"{key}.json"
    with suppress(FileNotFoundError, ValueError):  # a damaged cache is built again
        version, about = json.loads(pointer.read_bytes())
        return Corpus.open(folder / version), about

    recordings, about = parse()
    folder.mkdir(parents=True, exist_ok=True)
    # Built aside and moved in, so that a failure or a second command sees all or nothing.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        parsed, new_pointer = Path(scratch) / "corpus", Path(scratch) / "pointer"
        parsed.mkdir()
        try:
            version = write_corpus(recordings, about["rate_hz"], parsed)
        except OSError as error:  # a full disk names no file
            raise OSError(error.errno, error.strerror, error.filename or str(folder)) from error
        (folder / version).mkdir(exist_ok=True)
        for file in sorted(parsed.iterdir(), reverse=True):  # the index last
            file.replace(folder / version / file.name)
        if key:
            new_pointer.write_text(json.dumps([version, about]))
            new_pointer.replace(pointer)
    return Corpus.open(folder / version), about


def corpus_of(spec: Spec, source: str | os.PathLike[str] | None) -> Corpus:
    """The data set in `source`: an archive, a folder, a URL or, by default, the publisher's."""
    origin = spec.origin if source is None else _origin(os.fspath(source))

    def recordings() -> Iterator[Recording]:
        fetching: AbstractContextManager[Path]
        if isinstance(origin, Path):
            fetching, label = nullcontext(origin), str(source or origin)
        else:
            fetching, label = downloaded(origin, cache_folder() / "downloads"), origin[0].url
        with fetching as path, open_archive(path, spec.files, label) as archive:
            yield from spec.read(archive)

    key = (
        stamp(files_on_disk(origin, spec.files)) if isinstance(origin, Path) else stamp([], origin)
    )
    return cached(spec.name, key, lambda: (recordings(), {"rate_hz": spec.rate_hz}))[0]


def resampled(corpus: Corpus, old: float, new: float) -> Corpus:
    recordings = (at_rate(recording, old, new) for recording in corpus.pieces())
    key = stamp([], corpus.version, old, new)
    return cached("resampled", key, lambda: (recordings, {"rate_hz": new}))[0]


def _origin(source: str) -> tuple[Remote, ...] | Path:
    if source.lower().startswith(("http://", "https://")):
        return (Remote(source),)
    path = Path(source).expanduser().resolve()
    if not path.exists():
        raise UserError(
            f"the source {source} does not exist. Pass a zip, a folder or an http(s) URL."
        )
    return path
