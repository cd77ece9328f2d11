"""The formats that a scan can be written in. Each has a module with one `write` function."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from whyflag.errors import InputError

if TYPE_CHECKING:
    from whyflag.batch.results import Result


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    PARQUET = "parquet"
    HTML = "html"
    TEXT = "text"


@dataclass(frozen=True, slots=True)
class ScanInfo:
    """What a writer knows before the first row."""

    model: str
    labels: Sequence[str]
    files: Sequence[str]

    @property
    def names_files(self) -> bool:
        """Whether rows say which file they are from, as ids can repeat between files."""
        return len(self.files) > 1


Writer = Callable[[Iterable[list["Result"]], BinaryIO, ScanInfo], None]

_SUFFIXES = {
    "": Format.JSONL,
    ".jsonl": Format.JSONL,
    ".ndjson": Format.JSONL,
    ".csv": Format.CSV,
    ".parquet": Format.PARQUET,
    ".html": Format.HTML,
    ".htm": Format.HTML,
    ".txt": Format.TEXT,
}


def format_of(path: Path | None) -> Format:
    """The format that a file's name asks for."""
    suffix = path.suffix.lower() if path else ""
    if suffix not in _SUFFIXES:
        raise InputError(
            f"{path}: cannot write {suffix} files; "
            "end the name in .jsonl, .csv, .parquet, .html or .txt, or give --format"
        )
    return _SUFFIXES[suffix]


def writer_for(kind: Format) -> Writer:
    # Imported on demand, since pyarrow and Jinja are slow to load.
    write: Writer = import_module(f"whyflag.report.as_{Format(kind)}").write
    return write
