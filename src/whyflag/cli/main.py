"""The `whyflag` program. Command modules import heavy libraries inside their functions."""

import logging
import sys

import typer

from whyflag.cli import data, learning, rules
from whyflag.cli.check import check
from whyflag.cli.parse import parse, train_parser
from whyflag.cli.scan import scan
from whyflag.cli.train import train
from whyflag.errors import WhyflagError
from whyflag.report.controls import show_controls

app = typer.Typer(
    help="Find hate speech and say why: which words, against which group, by which rule.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(check)
app.command()(scan)
app.command()(train)
app.command()(parse)
app.command()(train_parser)
rules.app.add_typer(learning.app)
app.add_typer(rules.app, name="rules")
app.add_typer(data.app, name="data")


class _PlainFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return show_controls(record.getMessage())


def main() -> None:
    to_stderr = logging.StreamHandler()
    to_stderr.setFormatter(_PlainFormatter())
    logging.getLogger("whyflag").addHandler(to_stderr)
    logging.getLogger("whyflag").setLevel(logging.INFO)
    try:
        app()
    except (WhyflagError, OSError) as error:
        print(show_controls(f"whyflag: {error}"), file=sys.stderr)
        sys.exit(2)
