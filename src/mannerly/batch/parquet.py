"""Parquet in and out. PyArrow is slow to import, so this module is imported only when it is needed."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from mannerly.batch.table import Row, Table, as_text, find_text_column
from mannerly.errors import FileError
from mannerly.moderator import batches

_ARROW_TYPES = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), type(None): pa.null()}


def read_parquet(path: Path, wanted: str | None) -> Table:
    def rows() -> Iterator[Row]:
        try:
            for batch in file.iter_batches(1024, use_threads=False):
                yield from map(Row, batch.to_pylist())
        except (pa.ArrowException, ValueError) as error:
            raise FileError(f"{path} cannot be read to its end: {error}") from error

    try:
        # By default a row group is read whole, and a file may be one row group.
        file = pq.ParquetFile(path, buffer_size=2**16, pre_buffer=False)
    except pa.ArrowException as error:
        raise FileError(f"{path} is not a readable Parquet file: {error}") from error
    schema = file.schema_arrow
    if len(set(schema.names)) < len(schema.names):
        raise FileError(f"{path} has two columns of one name. Rename one of them.")
    return Table(schema.names, find_text_column(schema.names, wanted), rows(), schema)


def write_parquet(
    path: Path, header: list[str], types: Iterable[set[Any]], columns: Iterable[list[Sequence[Any]]]
) -> None:
    """`types` are those seen in each column, and `columns` come a batch at a time."""
    schema = pa.schema(zip(map(as_text, header), map(_arrow_type, types), strict=True))
    tables = (pa.table([*map(_array, batch, schema.types)], schema=schema) for batch in columns)
    with pq.ParquetWriter(path, schema) as writer:
        for row_group in batches(tables, lambda table: table.nbytes // 2):
            writer.write_table(pa.concat_tables(row_group))


def _arrow_type(seen: set[Any]) -> Any:
    """A column of mixed types, or of JSON's lists and objects, is written as text."""
    kinds = {_ARROW_TYPES.get(kind, pa.string()) if isinstance(kind, type) else kind for kind in seen} - {pa.null()}
    return kinds.pop() if len(kinds) == 1 else pa.string()


def _array(values: Sequence[Any], kind: Any) -> Any:
    if kind == pa.string():
        values = [None if value is None else as_text(value) for value in values]
    return pa.array(values, kind)
