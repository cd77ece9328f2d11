"""The formats that a scan can be written in.

Each has a module with two functions. `encode` turns rows into bytes, and is the slow half, which
workers run. `assemble` joins those bytes into the output, which must come out the same however the
rows were divided.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from importlib import import_module
from pathlib import PurePath
from typing import TYPE_CHECKING, BinaryIO, Protocol, cast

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
    several: bool = False  # whether one name in `files`, such as a folder's, can stand for many
    terminal: bool = False

    @property
    def names_files(self) -> bool:
        """Whether rows say which file they are from, as ids can repeat between files."""
        return self.several or len(self.files) > 1


class Encoding(Protocol):
    def encode(self, results: Sequence["Result"], info: ScanInfo) -> bytes: ...

    def assemble(self, pieces: Iterable[bytes], out: BinaryIO, info: ScanInfo) -> None: ...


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


def format_of(path: PurePath | None) -> Format:
    """The format that a file's name asks for."""
    suffix = path.suffix.lower() if path else ""
    if suffix not in _SUFFIXES:
        raise InputError(
            f"{path}: cannot write {suffix} files; "
            "end the name in .jsonl, .csv, .parquet, .html or .txt, or give --format"
        )
    return _SUFFIXES[suffix]


def encoding_for(kind: Format) -> Encoding:
    # Imported on demand, since Jinja and rich are slow to load.
    return cast(Encoding, import_module(f"whyflag.report.as_{Format(kind)}"))


def writer_for(kind: Format) -> Writer:
    """Both halves in one, for results that are at hand."""
    encoding = encoding_for(kind)
    return lambda chunks, out, info: encoding.assemble(
        (encoding.encode(chunk, info) for chunk in chunks), out, info
    )


def pass_on(pieces: Iterable[bytes], out: BinaryIO) -> None:
    """Write each piece as it comes, for whoever reads the other end of a pipe."""
    for piece in pieces:
        out.write(piece)
        out.flush()


def in_groups(rows: Iterable[bytes], most_rows: int, most_bytes: int) -> Iterator[list[bytes]]:
    group: list[bytes] = []
    size = 0
    for row in rows:
        group.append(row)
        if (size := size + len(row)) >= most_bytes or len(group) == most_rows:
            yield group
            group, size = [], 0
    if group:
        yield group
