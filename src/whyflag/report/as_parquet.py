"""A scan as Parquet, with the fields of the JSON decision."""

from collections.abc import Iterable
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from whyflag.batch.results import Result
from whyflag.report.as_jsonl import to_record
from whyflag.report.formats import ScanInfo

_GROUP_ROWS = 10_000


def write(chunks: Iterable[list[Result]], out: BinaryIO, info: ScanInfo) -> None:
    schema = _schema(info)
    group = schema.empty_table()
    with pq.ParquetWriter(out, schema) as writer:
        for chunk in chunks:
            records = [to_record(result, info) for result in chunk]
            group = pa.concat_tables([group, pa.Table.from_pylist(records, schema)])
            while len(group) >= _GROUP_ROWS:
                writer.write_table(group[:_GROUP_ROWS])
                group = group[_GROUP_ROWS:]
        if len(group):
            writer.write_table(group)


def _schema(info: ScanInfo) -> pa.Schema:
    text, number = pa.string(), pa.float64()
    span = {"start": pa.int32(), "end": pa.int32(), "text": text, "score": number, "source": text}
    scores = pa.struct(dict.fromkeys(info.labels, number))
    fields = {
        "id": text,
        "label": text,
        "flagged": pa.bool_(),
        "scores": scores,
        "targets": pa.list_(text),
        "evidence": pa.list_(pa.struct(span)),
        "rules": pa.list_(text),
        "reason": text,
        "model": text,
        "model_scores": scores,
        "warnings": pa.list_(text),
        "error": text,
    }
    return pa.schema(fields | ({"file": text} if info.names_files else {}))
