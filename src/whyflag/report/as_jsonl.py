"""A scan as JSON Lines."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

from whyflag.batch.results import Result
from whyflag.report.formats import ScanInfo, pass_on


def encode(results: Sequence[Result], info: ScanInfo) -> bytes:
    # ASCII escapes keep control characters off terminals, and U+2028 from splitting a line.
    return "".join(json.dumps(to_record(result, info)) + "\n" for result in results).encode()


def assemble(pieces: Iterable[bytes], out: BinaryIO, info: ScanInfo) -> None:
    pass_on(pieces, out)


def to_record(result: Result, info: ScanInfo) -> dict[str, Any]:
    record = result.outcome.to_dict()
    if info.names_files:
        record["file"] = result.file
    return record
