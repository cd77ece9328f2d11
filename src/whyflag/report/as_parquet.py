"""A scan as Parquet, with the fields of the JSON decision.

Workers write JSON Lines, which Arrow reads outside Python's lock; so only one process loads it.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, BinaryIO

from whyflag.report.as_jsonl import encode
from whyflag.report.formats import ScanInfo, in_groups

if TYPE_CHECKING:
    import pyarrow as pa

__all__ = ["assemble", "encode"]

_GROUP_ROWS = 10_000
_GROUP_BYTES = 16_000_000
_PARSED_AT_ONCE = 500  # rows; the parser takes several times their size


def assemble(pieces: Iterable[bytes], out: BinaryIO, info: ScanInfo) -> None:
    import pyarrow as pa
    import pyarrow.json as pj
    import pyarrow.parquet as pq

    schema = _schema(info)
    parsing = pj.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
    # Arrow's own allocator holds on to tens of megabytes.
    memory = pa.system_memory_pool()
    lines = (line for piece in pieces for line in piece.splitlines(keepends=True))
    with pq.ParquetWriter(out, schema, memory_pool=memory) as writer:
        for group in in_groups(lines, _GROUP_ROWS, _GROUP_BYTES):
            tables = []
            for batch in map(b"".join, in_groups(group, _PARSED_AT_ONCE, _GROUP_BYTES)):
                reading = pj.ReadOptions(use_threads=False, block_size=len(batch))
                tables.append(pj.read_json(pa.BufferReader(batch), reading, parsing, memory))
            group.clear()
            writer.write_table(pa.concat_tables(tables))


def _schema(info: ScanInfo) -> "pa.Schema":
    import pyarrow as pa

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
