"""Turns any input into graphs: supplied graphs are used as they are, and text is parsed."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from whyflag.batch.chunks import CHUNK_CHARS, CHUNK_ROWS
from whyflag.corpora.columns import Columns
from whyflag.corpora.posts import BadRow, Column, Row, read_rows, source_name
from whyflag.errors import InputError
from whyflag.syntax.amr import AmrParser
from whyflag.syntax.cache import CachedParser
from whyflag.syntax.conllu import read_conllu
from whyflag.syntax.graph import Graph, to_graph
from whyflag.syntax.penman_graphs import parse_penman, read_penman
from whyflag.syntax.potato_dataset import parse_graph_cell
from whyflag.syntax.tree import ParsedPost
from whyflag.syntax.words import refuse_wordy
from whyflag.text.post import Post, refuse_oversized

_GRAPH = "graph"
_READERS: dict[str, Callable[[Path | str], Iterable[ParsedPost | Graph]]] = {
    **dict.fromkeys((".conllu", ".conll"), read_conllu),
    **dict.fromkeys((".amr", ".penman", ".pn"), read_penman),
}
_GRAPH_FILE_START = re.compile(
    r"# (newdoc|(sent_id|text|post_\w+|global.columns) =|::|AMR)"
    r"|1(-\d)?(\t[^\t]*){9}|\(\w+ / \S+\s*(:|$)"
)
_PENMAN_TEXT = re.compile(r"\s*\([\w<>]+ / .*\)\s*", re.DOTALL)


class GraphParser(Protocol):
    """Any `Parser`, or one that gives graphs that are no trees."""

    def parse(self, posts: Iterable[Post]) -> Iterator[ParsedPost | Graph]: ...


@dataclass(frozen=True)
class NamedParser:
    """A name for `load_parser`, or `amr:FOLDER`. It is loaded only once there is text to parse.

    `cached` keeps dependency parses on disk, for a corpus that is read again and again.
    """

    name: str = "default"
    cached: bool = False

    def parse(self, posts: Iterable[Post]) -> Iterator[ParsedPost | Graph]:
        return self._loaded.parse(posts)

    @cached_property
    def _loaded(self) -> GraphParser:
        if self.name.startswith("amr:"):
            return AmrParser.load(self.name.removeprefix("amr:"))
        from whyflag.syntax.loading import load_parser

        parser = load_parser(self.name)
        return CachedParser(parser) if self.cached else parser


_DEFAULT_PARSER = NamedParser()


class GraphRow(NamedTuple):
    """A post's graph, with the further columns that were asked for."""

    graph: Graph
    extras: dict[str, str]


AnyRow = TypeVar("AnyRow", bound=Row | GraphRow | BadRow)


def read_graphs(
    path: Path | str,
    *,
    parser: GraphParser | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    extra_columns: Columns | None = None,
) -> Iterator[GraphRow | BadRow]:
    """Each post of a file in order, lazily, or a `BadRow` in its place.

    CoNLL-U, PENMAN and a table's `graph` column are used as they are. Other posts go to `parser`,
    by default whyflag's own, which is loaded only then.
    """
    if reader := _READERS.get(Path(path).suffix.lower()):
        for key, column in (extra_columns or {}).items():
            if column.required:
                raise InputError(f"{path} has no {key} column; give a table that has one")
        yield from _numbered(reader(path))
        return
    columns = {**(extra_columns or {}), _GRAPH: Column([_GRAPH])}
    rows = read_rows(path, text_column=text_column, id_column=id_column, extra_columns=columns)
    for number, chunk in enumerate(in_chunks(map(parsable, rows))):
        if number == 0:
            _refuse_misnamed(path, chunk[0])
        posts = [row.post for row in chunk if isinstance(row, Row) and _GRAPH not in row.extras]
        parses = iter(parse_posts(posts, parser=parser))
        for row in chunk:
            if isinstance(row, BadRow):
                yield row
            else:
                yield _supplied(row) if _GRAPH in row.extras else GraphRow(next(parses), row.extras)


def is_graph_file(path: Path | str) -> bool:
    """Whether the name says CoNLL-U or PENMAN."""
    return Path(path).suffix.lower() in _READERS


def parsable(row: Row | BadRow) -> Row | BadRow:
    """The row, or a `BadRow` in its place if its post has too many words to parse."""
    if isinstance(row, Row) and _GRAPH not in row.extras:
        try:
            refuse_wordy(row.post.text)
        except InputError as error:
            return BadRow(row.post.id or "", row.place, str(error))
    return row


def parse_posts(posts: Sequence[Post], *, parser: GraphParser | None = None) -> list[Graph]:
    return [to_graph(each) for each in (parser or _DEFAULT_PARSER).parse(posts)] if posts else []


def graphs_of_texts(texts: Sequence[str], *, parser: GraphParser | None = None) -> list[Graph]:
    """For what a rule's author types: a text in PENMAN is a graph already, any other is parsed."""
    for text in texts:
        refuse_oversized(text)
    posts = [Post(text) for text in texts if not _PENMAN_TEXT.fullmatch(text)]
    parses = iter(parse_posts(posts, parser=parser))
    return [parse_penman(text) if _PENMAN_TEXT.fullmatch(text) else next(parses) for text in texts]


def in_chunks(rows: Iterable[AnyRow]) -> Iterator[list[AnyRow]]:
    """Lists long enough to be worked on at once, and short enough to hold in memory."""
    chunk, chars = [], 0
    for row in rows:
        chunk.append(row)
        if not isinstance(row, BadRow):
            chars += len((row.post if isinstance(row, Row) else row.graph).text)
        if len(chunk) >= CHUNK_ROWS or chars >= CHUNK_CHARS:
            yield chunk
            chunk, chars = [], 0
    if chunk:
        yield chunk


def _refuse_misnamed(path: Path | str, first: Row | BadRow) -> None:
    """Or each line of a graph file would be parsed as a post."""
    is_plain = Path(path).suffix.lower() in ("", ".txt")
    if is_plain and isinstance(first, Row) and _GRAPH_FILE_START.match(first.post.text):
        raise InputError(
            f"{source_name(path)} seems to hold graphs; "
            "give them in a file whose name ends in .conllu or .penman"
        )


def _numbered(posts: Iterable[ParsedPost | Graph]) -> Iterator[GraphRow]:
    for number, graph in enumerate(map(to_graph, posts), 1):
        yield GraphRow(graph._replace(id=graph.id or str(number)), {})


def _supplied(row: Row) -> GraphRow | BadRow:
    extras = dict(row.extras)
    try:
        graph = parse_graph_cell(extras.pop(_GRAPH))
    except InputError as error:
        return BadRow(row.post.id or "", row.place, str(error))
    return GraphRow(graph._replace(text=row.post.text, id=row.post.id), extras)
