"""Parquet, a few rows at a time."""

from collections.abc import Iterator
from io import BufferedIOBase

import pyarrow as pa
import pyarrow.parquet as pq

from whyflag.corpora.columns import Columns, locate
from whyflag.corpora.rows import RawRow
from whyflag.errors import InputError


def read_parquet(stream: BufferedIOBase, columns: Columns) -> Iterator[RawRow]:
    try:
        # Without these two settings a whole row group, often the whole file, is read at once.
        file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        header = file.schema_arrow.names
        names = {key: header[at] for key, at in locate(header, columns).items()}
        batches = file.iter_batches(256, columns=sorted(set(names.values())), use_threads=False)
        records = (record for batch in batches for record in batch.to_pylist())
        for number, record in enumerate(records, 1):
            yield RawRow(f"row {number}", {key: record[name] for key, name in names.items()})
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(f"cannot be read as Parquet ({str(error)!r}); export it again") from error
