"""A scan for a person to read at a terminal."""

import io
from collections.abc import Iterable
from typing import BinaryIO

from rich.console import Console
from rich.text import Text

from whyflag.batch.results import Result
from whyflag.corpora.rows import BadRow
from whyflag.report.controls import show_controls
from whyflag.report.formats import ScanInfo
from whyflag.report.terminal import print_decision


def write(chunks: Iterable[list[Result]], out: BinaryIO, info: ScanInfo) -> None:
    # Drawn in memory, because rich would end the program itself on a closed pipe.
    page = io.StringIO()
    console = Console(file=page, force_terminal=out.isatty() or None, highlight=False)
    for chunk in chunks:
        for result in chunk:
            _print_result(console, result, info)
        out.write(page.getvalue().encode())
        out.flush()
        page.seek(0)
        page.truncate()


def _print_result(console: Console, result: Result, info: ScanInfo) -> None:
    where = f"{result.file}, id" if info.names_files else "id"
    console.print(Text(show_controls(f"{where} {result.outcome.id}"), "dim"))
    if isinstance(result.outcome, BadRow):
        console.print(Text.assemble(("not scored  ", "bold"), show_controls(result.outcome.error)))
    else:
        print_decision(console, result.text, result.outcome)
    console.print()
