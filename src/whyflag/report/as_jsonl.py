"""A scan as JSON Lines."""

import json
from collections.abc import Iterable
from typing import Any, BinaryIO

from whyflag.batch.results import Result
from whyflag.report.formats import ScanInfo


def write(chunks: Iterable[list[Result]], out: BinaryIO, info: ScanInfo) -> None:
    for chunk in chunks:
        # ASCII escapes keep control characters off terminals, and U+2028 from splitting a line.
        out.writelines(json.dumps(to_record(result, info)).encode() + b"\n" for result in chunk)
        out.flush()


def to_record(result: Result, info: ScanInfo) -> dict[str, Any]:
    record = result.outcome.to_dict()
    if info.names_files:
        record["file"] = result.file
    return record
