"""The `whyflag` program. Command modules import heavy libraries inside their functions."""

import sys

import typer

from whyflag.cli import rules
from whyflag.cli.parse import parse, train_parser
from whyflag.cli.scan import scan
from whyflag.errors import WhyflagError
from whyflag.report.controls import show_controls

app = typer.Typer(
    help="Find hate speech and say why: which words, against which group, by which rule.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.callback()(lambda: None)  # Without one, typer drops the name of a lone command.
app.command()(scan)
app.command()(parse)
app.command()(train_parser)
app.add_typer(rules.app, name="rules")


def main() -> None:
    try:
        app()
    except WhyflagError as error:
        print(show_controls(f"whyflag: {error}"), file=sys.stderr)
        sys.exit(2)
