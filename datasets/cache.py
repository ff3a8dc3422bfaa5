"""From a source to a corpus, downloading and parsing only the first time."""

import hashlib
import os
import tempfile
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

import platformdirs

from .archive import files_on_disk, open_archive
from .catalog import Spec
from .corpus import Corpus, write_corpus
from .download import Remote, downloaded
from .errors import UserError

# Raise this when a reader or the stored layout changes, so that sources are parsed again.
PARSER_VERSION = 1


def cache_folder() -> Path:
    folder = os.environ.get("ZOO_CACHE") or platformdirs.user_cache_dir("keras-har-zoo")
    return Path(folder).expanduser().resolve()


def corpus_of(spec: Spec, source: str | os.PathLike[str] | None) -> Corpus:
    """The data set in `source`: an archive, a folder, a URL or, by default, the publisher's."""
    origin = spec.origin if source is None else _origin(os.fspath(source))
    folder = cache_folder() / f"parsed-{PARSER_VERSION}" / spec.name
    pointer = folder / f"{_stamp(origin, spec.files)}.source"
    with suppress(FileNotFoundError):
        return Corpus.open(folder / pointer.read_text())

    fetching: AbstractContextManager[Path]
    if isinstance(origin, Path):
        fetching, label = nullcontext(origin), str(source or origin)
    else:
        fetching, label = downloaded(origin, cache_folder() / "downloads"), origin[0].url
    with fetching as path, open_archive(path, spec.files, label) as archive:
        folder.mkdir(parents=True, exist_ok=True)
        # Built aside and moved in, so that a failure or a second command sees all or nothing.
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            parsed, new_pointer = Path(scratch) / "corpus", Path(scratch) / "pointer"
            parsed.mkdir()
            version = write_corpus(spec.read(archive), spec.rate_hz, parsed)
            (folder / version).mkdir(exist_ok=True)
            for file in sorted(parsed.iterdir(), reverse=True):  # the index last
                file.replace(folder / version / file.name)
            new_pointer.write_text(version)
            new_pointer.replace(pointer)
    return Corpus.open(folder / version)


def _origin(source: str) -> tuple[Remote, ...] | Path:
    if source.lower().startswith(("http://", "https://")):
        return (Remote(source),)
    path = Path(source).expanduser().resolve()
    if not path.exists():
        raise UserError(
            f"the source {source} does not exist. Pass a zip, a folder or an http(s) URL."
        )
    return path


def _stamp(origin: tuple[Remote, ...] | Path, pattern: str) -> str:
    """Changes whenever the source's files do, without reading them."""
    identity: object = origin
    if isinstance(origin, Path):
        stats = ((path, path.stat()) for path in files_on_disk(origin, pattern))
        identity = [(str(path), s.st_size, s.st_mtime_ns, s.st_ctime_ns) for path, s in stats]
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
