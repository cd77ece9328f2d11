"""`whyflag parse` and `whyflag train-parser`."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whyflag.cli import options
from whyflag.cli.train import require_training
from whyflag.report.controls import show_controls
from whyflag.text.post import Post

if TYPE_CHECKING:
    from whyflag.corpora.posts import BadRow, Row

_CONLLU_START = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:#.*\n|\r?\n)*1(?:-\d+)?(?:\t[^\t\n]*){9}\r?$", re.M
)


def parse(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE", help="CoNLL-U, or any file that scan reads; - is standard input."
        ),
    ],
    parser_name: Annotated[
        str,
        typer.Option("--parser", metavar="P", help="A parser's folder, stanza or stanza:LANGUAGE."),
    ] = "default",
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    input_format: Annotated[
        str | None,
        typer.Option(metavar="F", help="Read text as conllu, csv, tsv, json, jsonl or lines."),
    ] = None,
) -> None:
    """Print each post's dependency trees as CoNLL-U.

    Given CoNLL-U, it keeps the words and sentences and parses afresh. Exits 1 if a row could not
    be read.
    """
    from whyflag.corpora.posts import read_rows, source_name
    from whyflag.syntax.conllu import format_conllu, parse_conllu, read_lines, reannotate
    from whyflag.syntax.loading import load_parser

    parser = load_parser(parser_name)
    bad_rows: list[BadRow] = []
    if input_format == "conllu" or (input_format is None and _is_conllu(Path(file))):
        lines, copy = tee(read_lines(file))
        _print(reannotate(copy, parser.reparse(parse_conllu(lines, source=source_name(file)))))
    else:
        rows = read_rows(
            file, text_column=text_column, id_column=id_column, input_format=input_format
        )
        _print(map(format_conllu, parser.parse(_set_aside(rows, bad_rows))))
    for row in bad_rows:
        print(show_controls(f"whyflag: not parsed: {row.error}"), file=sys.stderr)
    raise typer.Exit(1 if bad_rows else 0)


def train_parser(
    recipe: Annotated[
        Path, typer.Argument(metavar="RECIPE", help="Settings, as in recipes/parser.toml.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where to write the parser.")
    ],
    data: Annotated[
        Path,
        typer.Option(
            metavar="FOLDER", envvar="WHYFLAG_DATA", help="What the recipe's paths start from."
        ),
    ] = Path(),
) -> None:
    """Train a dependency parser, and print its scores on the recipe's development set.

    After an interruption, the same command goes on from the last checkpoint.
    """
    # torch compiles CPU kernels for each shape of batch, and by default remembers too few.
    for setting in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(setting, "4096")
    require_training()
    from whyflag.training.parser import train
    from whyflag.training.parser.recipe import read_recipe

    print(json.dumps(train.train_parser(read_recipe(recipe), data=data, output=output), indent=2))


def _is_conllu(path: Path) -> bool:
    if path.suffix.lower() in (".conllu", ".conll"):
        return True
    # Only a regular file can be looked into and still be read from its start.
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return bool(_CONLLU_START.match(file.read(1 << 16)))


def _set_aside(rows: Iterable["Row | BadRow"], bad_rows: list["BadRow"]) -> Iterator[Post]:
    from whyflag.corpora.posts import Row
    from whyflag.syntax.inputs import parsable

    for row in map(parsable, rows):
        if isinstance(row, Row):
            yield row.post
        else:
            bad_rows.append(row)


def _print(texts: Iterable[str]) -> None:
    on_terminal = sys.stdout.isatty()
    for text in texts:
        # CoNLL-U is UTF-8 with plain line feeds, whatever the locale.
        sys.stdout.buffer.write(
            (show_controls(text) if on_terminal else text).encode(errors="replace")
        )
    sys.stdout.buffer.flush()
