"""Tables whose columns have types already: Parquet files and data frames."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

import pyarrow as pa

from ..archive import Member
from ..errors import UserError
from .cells import Block, Table, is_text, mostly_numbers
from .layout import MAX_BYTES, Layout, too_large
from .text import read_text

if TYPE_CHECKING:
    import pandas as pd

BLOCK_ROWS = 100_000


def read_table(member: Member, layout: Layout) -> Table | None:
    """None if the file has no rows."""
    if member.name.endswith((".parquet", ".pq")):
        return _typed(member.path, _parquet(member), layout)
    if member.name.endswith((".xlsx", ".xls", ".ods", ".json", ".mat", ".npy", ".pkl", ".h5")):
        raise UserError(f"{member.path} is of a kind that is not read. Save it as CSV or Parquet.")
    return read_text(member, layout)


def frame_table(frame: "pd.DataFrame", layout: Layout) -> Table | None:
    """An index counts as a column if it has a name, or holds times."""
    timed = frame.index.dtype.kind in "mM"
    if timed and not frame.index.name:
        frame = frame.rename_axis("time")
    frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
    columns = [
        pa.array(values if values.dtype.kind in "biufmM" else values.astype("string"))
        for _, values in frame.items()
    ]
    table = pa.table(columns, names=list(map(str, frame.columns)))
    return _typed("the data frame", table.to_batches(BLOCK_ROWS), layout)


def _parquet(member: Member) -> Iterator[pa.RecordBatch]:
    import pyarrow.parquet

    try:
        with member.open() as file:
            parquet = pyarrow.parquet.ParquetFile(file)
            if 4 * parquet.metadata.num_rows * parquet.metadata.num_columns > MAX_BYTES:
                raise too_large(member.path)
            for batch in parquet.iter_batches(BLOCK_ROWS):
                batch.validate(full=True)
                yield batch
    except (pa.ArrowException, OSError, UnicodeError) as error:
        cause = " ".join(str(error).split())
        raise UserError(f"{member.path} is truncated, or is not Parquet: {cause}") from error


def _typed(name: str, batches: Iterable[pa.RecordBatch], layout: Layout) -> Table | None:
    batches = filter(len, batches)
    if (first := next(batches, None)) is None:
        return None
    header = list(layout.columns or first.schema.names)
    if len(header) != first.num_columns:
        raise UserError(f"{name} has {first.num_columns} columns; --columns names {len(header)}.")
    for title, column in zip(header, first.columns, strict=True):
        if pa.types.is_nested(column.type):
            raise UserError(f"{name} has lists in column {title!r}. Give each channel a column.")

    def blocks() -> Iterator[Block]:
        start = 1
        for batch in chain([first], batches):
            yield Block(list(map(_plain, batch.columns)), partial(_place, name, start))
            start += len(batch)

    return Table(name, header, [_is_numeric(_plain(c)) for c in first.columns], blocks())


def _plain(column: pa.Array) -> pa.Array:
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


def _is_numeric(column: pa.Array) -> bool:
    if is_text(column):
        return mostly_numbers(column[:200].fill_null("").to_pylist())
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean)
    return any(kind(column.type) for kind in kinds)


def _place(name: str, start: int, row: int) -> str:
    return f"{name}, row {start + row}"
