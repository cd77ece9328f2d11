"""A scan for a person to read at a terminal."""

import io
from collections.abc import Iterable, Sequence
from typing import BinaryIO

from rich.console import Console
from rich.text import Text

from whyflag.batch.results import Result
from whyflag.corpora.rows import BadRow
from whyflag.report.controls import show_controls
from whyflag.report.formats import ScanInfo, pass_on
from whyflag.report.terminal import decision_lines


def encode(results: Sequence[Result], info: ScanInfo) -> bytes:
    lines = [line for result in results for line in (*_lines(result, info), Text())]
    if not info.terminal:
        return "".join(f"{line.plain}\n" for line in lines).encode()
    # Drawn in memory, because rich would end the program itself on a closed pipe.
    page = io.StringIO()
    console = Console(file=page, force_terminal=True, highlight=False)
    for line in lines:
        console.print(line, soft_wrap=True)
    return page.getvalue().encode()


def assemble(pieces: Iterable[bytes], out: BinaryIO, info: ScanInfo) -> None:
    pass_on(pieces, out)


def _lines(result: Result, info: ScanInfo) -> list[Text]:
    where = f"{result.file}, id" if info.names_files else "id"
    title = Text(show_controls(f"{where} {result.outcome.id}"), "dim")
    if isinstance(result.outcome, BadRow):
        return [title, Text.assemble(("not scored  ", "bold"), show_controls(result.outcome.error))]
    return [title, *decision_lines(result.text, result.outcome)]
