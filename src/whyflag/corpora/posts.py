"""Reads posts from a user's file or standard input, whatever its format."""

import gzip
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from io import BufferedIOBase, BufferedReader, BytesIO
from itertools import chain
from pathlib import Path

from whyflag.corpora.columns import ID_NAMES, TEXT_NAMES, Column, Columns, has_column
from whyflag.corpora.decoding import decode, split_lines
from whyflag.corpora.delimited import read_delimited, split_header
from whyflag.corpora.json_posts import read_json, read_json_lines, starts_as_json
from whyflag.corpora.rows import ID, TEXT, BadRow, RawRow, Row, check_rows
from whyflag.errors import InputError
from whyflag.text.post import MAX_POST_BYTES, Post

__all__ = [
    "STDIN",
    "BadRow",
    "Column",
    "Row",
    "open_local",
    "read_posts",
    "read_rows",
    "source_name",
]

STDIN = "-"

_FORMATS = {".csv": "csv", ".tsv": "csv", ".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_WORKBOOK_SIGNS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_GRAPH_SUFFIXES = (".conllu", ".conll", ".amr", ".penman", ".pn")
_CONLLU_START = re.compile(r"(?:#.*\n|\r?\n)*1(?:-\d+)?(?:\t[^\t\n]*){9}\r?$", re.MULTILINE)
_GRAPHS = (
    "this seems to hold graphs, not posts; give the posts' text, or run `whyflag rules match` "
    "on the graphs in a file whose name ends in .conllu or .penman"
)
_HEADING = re.compile(r"[\w .:#()/-]{0,40}")

Opener = Callable[[str | Path], BufferedReader]


def open_local(path: str | Path) -> BufferedReader:
    if str(path) == STDIN:
        # A reader of our own: Python aborts at exit if a thread still waits on `sys.stdin`.
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return Path(path).open("rb")


def read_posts(
    path: str | Path,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    input_format: str | None = None,
    opener: Opener = open_local,
) -> Iterator[Post | BadRow]:
    """Yield each post of a file in order, or a `BadRow` in its place. See `read_rows`."""
    rows = read_rows(
        path, text_column=text_column, id_column=id_column, input_format=input_format, opener=opener
    )
    return (row.post if isinstance(row, Row) else row for row in rows)


def read_rows(
    path: str | Path,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    extra_columns: Columns | None = None,
    input_format: str | None = None,
    opener: Opener = open_local,
) -> Iterator[Row | BadRow]:
    """Yield each row of a file in order, lazily. The path "-" is standard input.

    `extra_columns`, such as `{"label": Column(["label", "class"], required=True)}`, come as text
    in `Row.extras`; an optional one that the file lacks is left out. Without an id column a post's
    id is its number, from 1. `input_format` (csv, tsv, json, jsonl or lines) overrules a text
    file's name. Raises `InputError` when the file as a whole cannot be read.
    """
    columns = {
        TEXT: Column(TEXT_NAMES, required=True, override=text_column),
        ID: Column(ID_NAMES, override=id_column),
        **(extra_columns or {}),
    }
    name = source_name(path)
    suffix = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    try:
        with opener(path) as stream:
            if suffix in _GRAPH_SUFFIXES and not input_format:
                raise InputError(_GRAPHS)
            raw_rows = _read(stream, input_format or _FORMATS.get(suffix), columns)
            yield from check_rows(name, raw_rows)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{name}: the gzip is damaged or cut short; copy it again") from error
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}; give a readable file") from error


def source_name(path: str | Path) -> str:
    """What messages call an input."""
    return "standard input" if str(path) == STDIN else str(path).encode(errors="replace").decode()


def _read(stream: BufferedReader, kind: str | None, columns: Columns) -> Iterator[RawRow]:
    sign = stream.peek(8)
    if sign.startswith(b"PAR1\x15"):
        from whyflag.corpora.parquet import read_parquet

        return read_parquet(_seekable(stream), columns)
    if sign.startswith(_WORKBOOK_SIGNS):
        from whyflag.corpora.workbook import read_workbook

        return read_workbook(_seekable(stream), columns)
    if sign.startswith(b"\x1f\x8b"):
        return _read_text(decode(gzip.GzipFile(fileobj=stream)), kind, columns)
    return _read_text(decode(stream), kind, columns)


def _seekable(stream: BufferedReader) -> BufferedIOBase:
    # These formats keep their index at the end, and a copy of the posts must not go to disk.
    return stream if stream.seekable() else BytesIO(stream.read())


def _read_text(blocks: Iterator[str], kind: str | None, columns: Columns) -> Iterator[RawRow]:
    head = ""
    for block in blocks:
        head += block
        if "\n" in head.lstrip() or len(head) > MAX_POST_BYTES:
            break
    if head[:200].count("\0") > 1:
        raise InputError(
            "this is not a text file in UTF-8, Windows-1252 or UTF-16 with a byte-order mark; "
            "save it as CSV in UTF-8, xlsx, JSON Lines or Parquet"
        )
    blocks = chain([head], blocks)
    match kind or _guess_format(head, columns):
        case "csv" | "tsv":
            return read_delimited(split_lines(blocks), columns)
        # A list or indented objects are sometimes saved under the name .jsonl.
        case "jsonl" if not re.match(r"\s*(\[\s*\{|\{\s*\n)", head):
            return read_json_lines(split_lines(blocks), columns)
        case "json" | "jsonl":
            return read_json(blocks, columns)
        case "lines":
            lines = enumerate(split_lines(blocks), 1)
            return (RawRow(f"line {n}", {TEXT: line.rstrip("\r\n")}) for n, line in lines)
        case other:
            raise InputError(f"{other!r} is no input format; use csv, tsv, json, jsonl or lines")


def _guess_format(head: str, columns: Columns) -> str:
    """The format of text whose name does not say, from the lines that have arrived so far."""
    if starts_as_json(head):
        return "json"
    if _CONLLU_START.match(head):
        raise InputError(_GRAPHS)
    if any(c.override or (c.required and key != TEXT) for key, c in columns.items()):
        return "csv"
    for index, line in enumerate(head.lstrip().splitlines()[:10]):
        delimiter, names = split_header(line, columns)
        if not all(map(_HEADING.fullmatch, names)):
            continue
        has_text, has_id = has_column(names, columns[TEXT]), has_column(names, columns[ID])
        # "Nice, post" is a post: headers seldom have a space after the delimiter.
        tight = len(names) > 1 and f"{delimiter} " not in line
        if (has_text and has_id) or (index == 0 and tight and (has_text or has_id)):
            return "csv"
        if index == 0 and line.strip().casefold() == TEXT:
            return "csv"
    return "lines"
