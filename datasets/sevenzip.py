"""A 7z archive, which can only be read from start to end, one file after another."""

import io
from collections.abc import Callable
from pathlib import Path

import py7zr
from py7zr.io import NullIO, Py7zIO, WriterFactory


def read_7z(
    path: Path, wanted: Callable[[str, int], bool], take: Callable[[str, bytes], None]
) -> None:
    """Hand over the content of each file that is wanted, by its path and size."""

    class Content(NullIO):
        def __init__(self, name: str) -> None:
            self.name, self.buffer = name, io.BytesIO()

        def write(self, data: bytes | bytearray) -> int:
            return self.buffer.write(data)

    class Contents(WriterFactory):
        last: Content | None = None

        def create(self, filename: str) -> Py7zIO:
            self.finish()
            self.last = Content(filename)
            return self.last

        def finish(self) -> None:
            if self.last:
                take(self.last.name, self.last.buffer.getvalue())
                self.last.buffer.close()

    with path.open("rb") as file, py7zr.SevenZipFile(file) as archive:  # a file object: no threads
        names = [f.filename for f in archive.list() if wanted(f.filename, f.uncompressed)]
        archive.extract(targets=names, factory=(contents := Contents()))
        contents.finish()
