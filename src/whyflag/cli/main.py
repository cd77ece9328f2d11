"""The `whyflag` program. Command modules import heavy libraries inside their functions."""

import io
import logging
import sys
from typing import Annotated

import typer

from whyflag import __version__
from whyflag.batch.tuning import collect_seldom
from whyflag.cli import data, eraser, learning, rules
from whyflag.cli.audit import audit, terms
from whyflag.cli.check import check
from whyflag.cli.evaluate import evaluate
from whyflag.cli.explain import explain, train_sampler
from whyflag.cli.parse import parse, train_parser
from whyflag.cli.reproduce import reproduce
from whyflag.cli.scan import scan
from whyflag.cli.serve import serve
from whyflag.cli.train import train
from whyflag.cli.workbench import workbench
from whyflag.errors import WhyflagError
from whyflag.report.controls import show_controls

app = typer.Typer(
    help="Find hate speech and say why: which words, against which group, by which rule.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    *(check, scan, serve, workbench),
    *(explain, evaluate, audit, terms, reproduce),
    *(train, parse, train_parser, train_sampler),
):
    app.command()(command)
rules.app.add_typer(learning.app)
app.add_typer(rules.app, name="rules")
app.add_typer(data.app, name="data")
app.add_typer(eraser.app, name="eraser")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"whyflag {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


class _PlainFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return show_controls(record.getMessage())


def main() -> None:
    collect_seldom()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal can show every post
    to_stderr = logging.StreamHandler()
    to_stderr.setFormatter(_PlainFormatter())
    logging.getLogger("whyflag").addHandler(to_stderr)
    logging.getLogger("whyflag").setLevel(logging.INFO)
    try:
        app()
    except (WhyflagError, OSError) as error:
        print(show_controls(f"whyflag: {error}"), file=sys.stderr)
        sys.exit(2)
