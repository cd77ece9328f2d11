"""`whyflag scan`: a decision for every row of one or many files."""

import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whyflag.cli import options
from whyflag.errors import InputError
from whyflag.report.controls import show_controls
from whyflag.report.formats import Format, ScanInfo, format_of, writer_for

if TYPE_CHECKING:
    from whyflag.batch.results import Result, Tally

_BROKEN_PIPE_STATUS = 141  # What a shell reports for `cat big | head`.


def scan(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...",
            help="CSV, TSV, xlsx, JSON, JSON Lines, Parquet, lines or gzip; - is standard input.",
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="OUT", help="Write a .jsonl, .csv, .parquet or .html file."
        ),
    ] = None,
    output_format: Annotated[
        Format | None,
        typer.Option("--format", help="The output's format. Default: by its name, else jsonl."),
    ] = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    input_format: Annotated[
        str | None,
        typer.Option(metavar="F", help="Read text as csv, tsv, json, jsonl or lines."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Cores to use. Default: all.")
    ] = None,
    model: options.Model = "default",
    rules: options.Rules = None,
    shipped_rules: options.ShippedRules = True,
    threshold: options.Threshold = None,
) -> None:
    """Decide on every post in one or many files, in order.

    Exits 0 if every row was scored, 1 if some rows were not, and 2 if it could not run.
    """
    from whyflag.batch.results import Tally
    from whyflag.batch.scan import read_files, scan_rows
    from whyflag.corpora.posts import source_name
    from whyflag.detector import Detector
    from whyflag.models.runtime import usable_cores
    from whyflag.report.destination import open_destination

    output = None if output == Path("-") else output
    kind = output_format or format_of(output)
    tally = Tally()
    with _ending_cleanly(), open_destination(output, [*files, model, *(rules or ())]) as out:
        if kind is Format.PARQUET and out.isatty():
            raise InputError("Parquet cannot be shown on a terminal; add -o decisions.parquet")
        rows = read_files(
            files, text_column=text_column, id_column=id_column, input_format=input_format
        )
        detector = Detector.load(
            model, rules=rules, shipped_rules=shipped_rules, threshold=threshold, threads=1
        )
        info = ScanInfo(detector.name, detector.labels, [source_name(file) for file in files])
        with (
            closing(scan_rows(detector, rows, workers=workers or usable_cores())) as chunks,
            # Decisions that scroll by on the terminal are progress enough.
            _status_line(shown=sys.stderr.isatty() and not out.isatty()) as show,
        ):
            writer_for(kind)(_counted(chunks, tally, show), out, info)
    for line in _summary(tally, detector.labels):
        print(show_controls(line), file=sys.stderr)
    raise typer.Exit(1 if tally.bad_rows else 0)


class _Terminated(BaseException):
    """To `kill` what `KeyboardInterrupt` is to Ctrl-C."""


def _terminate(*_: object) -> None:
    raise _Terminated


@contextmanager
def _ending_cleanly() -> Iterator[None]:
    """End at once on Ctrl-C, `kill` or a closed pipe, when the block has removed its draft.

    An ordinary exit would wait for busy workers, and would flush into the closed pipe.
    """
    before = signal.signal(signal.SIGTERM, _terminate)
    try:
        yield
    except KeyboardInterrupt:
        os._exit(128 + signal.SIGINT)
    except _Terminated:
        os._exit(128 + signal.SIGTERM)
    except BrokenPipeError:
        os._exit(_BROKEN_PIPE_STATUS)
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def _status_line(*, shown: bool) -> Iterator[Callable[[str], None]]:
    if not shown:
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), "{task.description}", TimeElapsedColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("Scanning", total=None)
        yield lambda status: progress.update(task, description=status)


def _counted(
    chunks: Iterable[list["Result"]], tally: "Tally", show: Callable[[str], None]
) -> Iterator[list["Result"]]:
    for chunk in chunks:
        tally.add(chunk)
        show(f"{tally.scored:,} posts, {tally.flagged:,} flagged")
        yield chunk


def _summary(tally: "Tally", labels: Sequence[str]) -> Iterator[str]:
    counts = ", ".join(f"{tally.labels[label]:,} {label}" for label in labels)
    yield f"Scanned {_count(tally.scored, 'post')}: {counts}."
    if tally.unreadable:
        posts = _count(tally.unreadable, "post")
        yield f"{posts} mostly in a script that the model cannot read (unreadable_script)."
    if tally.bad_rows:
        yield f"{_count(tally.bad_rows, 'row')} could not be scored:"
        yield from (f"  {error}" for error in tally.first_errors)
        if more := tally.bad_rows - len(tally.first_errors):
            yield f"  and {more:,} more, each with its error in the output"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
