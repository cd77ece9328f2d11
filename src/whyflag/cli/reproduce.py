"""`whyflag reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

from whyflag.errors import InputError, WhyflagError

_ENCODER_HELP = "A Hugging Face encoder's name or folder"


def reproduce(
    studies: Annotated[
        list[str],
        typer.Argument(metavar="STUDY...", help="hatexplain, thesis, hasoc, kennedy or all."),
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="DIR", help="Gets the runs, models and tables."),
    ],
    quick: Annotated[
        bool, typer.Option("--quick", help="Try a few systems on a few posts, in minutes.")
    ] = False,
    workers: Annotated[
        int, typer.Option(metavar="N", min=1, help="Runs at once, each on one core.")
    ] = 1,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Only runs whose name holds this. Can be repeated."),
    ] = None,
    skip: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="No runs whose name holds this. Can be repeated."),
    ] = None,
    list_runs: Annotated[
        bool, typer.Option("--list", help="List the runs and their state, and do none.")
    ] = False,
    tables: Annotated[
        bool, typer.Option("--tables", help="Only make the tables, from the finished runs.")
    ] = False,
    redo: Annotated[
        bool, typer.Option("--redo", help="Replace runs that were made with other settings.")
    ] = False,
    encoder: Annotated[
        str | None, typer.Option(metavar="M", help=f"{_ENCODER_HELP}, in place of MiniLM-L6.")
    ] = None,
    large_encoder: Annotated[
        str | None, typer.Option(metavar="M", help=f"{_ENCODER_HELP}, in place of BERT-base.")
    ] = None,
    decoder: Annotated[
        str | None, typer.Option(metavar="M", help="kennedy: a decoder, in place of DistilGPT2.")
    ] = None,
    vectors: Annotated[
        Path | None,
        typer.Option(metavar="FILE", exists=True, dir_okay=False, help="GloVe word vectors."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="For training and sampling.")] = 0,
) -> None:
    """Run a paper's experiments, and print our figures beside theirs. Repeat it to resume."""
    from whyflag.report.table import format_table
    from whyflag.studies.reproduction import runner
    from whyflag.studies.reproduction.runs import DECODER, ENCODER, LARGE_ENCODER, Options
    from whyflag.studies.reproduction.studies import declare, resolve, write_tables

    names, failed = resolve(studies), []
    if output.exists() and not output.is_dir():
        raise InputError(f"{output} is a file; give -o a folder")
    if not tables:
        options = Options(
            encoder=encoder or ENCODER,
            large_encoder=large_encoder or LARGE_ENCODER,
            decoder=decoder or DECODER,
            vectors=str(vectors) if vectors else None,
            quick=quick,
            seed=seed,
        )
        runs = declare(names, options)
        wanted = runner.select(runs, only or (), skip or ())
        if list_runs:
            status = runner.statuses(runs, output)
            typer.echo(format_table([(name, status[name]) for name in wanted], names=2))
            return
        todo = runner.pending(runs, wanted, output, redo=redo)
        failed = runner.execute(runs, todo, output, workers=workers)
    output.mkdir(parents=True, exist_ok=True)
    typer.echo("\n".join(write_tables(name, output) for name in names), nl=False)
    if failed:
        raise WhyflagError(
            f"these runs are not done: {', '.join(failed)}. The causes are above; "
            "repeat the command to try them again"
        )
