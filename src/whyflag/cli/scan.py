"""`whyflag scan`: a decision for every row of one or many files."""

import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from whyflag.cli import options
from whyflag.report.controls import show_controls
from whyflag.report.formats import Format
from whyflag.report.numbers import counted

if TYPE_CHECKING:
    from whyflag.batch.results import Tally

_BROKEN_PIPE_STATUS = 141  # What a shell reports for `cat big | head`.


def scan(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...",
            help="CSV, TSV, xlsx, JSON, JSON Lines, Parquet, lines or gzip; a folder of them; "
            "a URL such as s3://...; or - for standard input.",
        ),
    ],
    output: Annotated[
        str | None,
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
    scheduler: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", help="Score on this Dask cluster, such as tcp://HOST:8786."
        ),
    ] = None,
    restart: Annotated[
        bool, typer.Option("--restart", help="Drop what an unfinished scan kept in OUT.parts.")
    ] = False,
    model: options.Model = "default",
    rules: options.Rules = None,
    shipped_rules: options.ShippedRules = True,
    threshold: options.Threshold = None,
) -> None:
    """Decide on every post in one or many files, in order.

    With -o, a scan that was stopped resumes when you repeat the command.
    Exits 0 if every row was scored, 1 if some rows were not, and 2 if it could not run.
    """
    from whyflag.batch.job import scan_files
    from whyflag.batch.tuning import tune_for_scanning

    tune_for_scanning()
    # It logs a traceback for a lost scheduler, which the scan reports in a line.
    logging.getLogger("distributed.client").disabled = True
    # Decisions that scroll by on the terminal are progress enough.
    scrolling = output in (None, "-") and sys.stdout.isatty()
    with _ending_cleanly(), _status_line(shown=sys.stderr.isatty() and not scrolling) as show:
        labels, tally = scan_files(
            files,
            output,
            output_format=output_format,
            text_column=text_column,
            id_column=id_column,
            input_format=input_format,
            model=model,
            rules=rules,
            shipped_rules=shipped_rules,
            threshold=threshold,
            workers=workers,
            scheduler=scheduler,
            restart=restart,
            progress=lambda tally: show(f"{tally.scored:,} posts, {tally.flagged:,} flagged"),
        )
    for line in _summary(tally, labels):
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
    with (
        Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress,
        ExitStack() as restoring,
    ):
        # rich now stands in for standard error, and prints what is logged above the status line.
        for handler in logging.getLogger("whyflag").handlers:
            if isinstance(handler, logging.StreamHandler):
                restoring.callback(handler.setStream, handler.stream)
                handler.setStream(sys.stderr)
        task = progress.add_task("Scanning", total=None)
        yield lambda status: progress.update(task, description=status)


def _summary(tally: "Tally", labels: Sequence[str]) -> Iterator[str]:
    counts = ", ".join(f"{tally.labels[label]:,} {label}" for label in labels)
    yield f"Scanned {counted(tally.scored, 'post')}: {counts}."
    if tally.unreadable:
        posts = counted(tally.unreadable, "post")
        yield f"{posts} mostly in a script that the model cannot read (unreadable_script)."
    if tally.bad_rows:
        yield f"{counted(tally.bad_rows, 'row')} could not be scored:"
        yield from (f"  {error}" for error in tally.first_errors)
        if more := tally.bad_rows - len(tally.first_errors):
            yield f"  and {more:,} more, each with its error in the output"
