"""`whyflag data`: fetch, count and export labelled corpora."""

import json
import logging
from pathlib import Path
from typing import Annotated

import typer

from whyflag.cli.options import (
    Corpus,
    CorpusOptions,
    Json,
    Rationale,
    Strict,
    Target,
    takes_corpus_options,
)
from whyflag.errors import InputError
from whyflag.report.controls import show_controls

logger = logging.getLogger(__name__)

app = typer.Typer(help="Fetch, count and export labelled corpora.", no_args_is_help=True)

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that are there.")]

_TOPIC = (
    "As in the thesis, a post that names the group is positive even if its annotators call it "
    "normal; with --strict it is not."
)


@app.command()
@takes_corpus_options
def stats(
    corpus: Corpus,
    thesis: Annotated[
        bool, typer.Option("--thesis", help="HateXplain: all of the thesis's Tables 3.3 to 3.9.")
    ] = False,
    as_json: Json = False,
    *,
    reading: CorpusOptions,
) -> None:
    """Count the posts, labels, words and rationales in each split."""
    from whyflag.corpora.corpus import is_public
    from whyflag.corpora.counts import count_splits, format_counts
    from whyflag.corpora.public import hatexplain_statistics as statistics
    from whyflag.corpora.public.hatexplain import read_hatexplain

    found: object
    if thesis:
        if corpus != "hatexplain" or reading != CorpusOptions(strict=reading.strict):
            raise InputError("--thesis is for hatexplain, and takes only --strict and --json")
        rows = list(statistics.thesis_rows(list(read_hatexplain()), strict=reading.strict))
        found, shown = [row._asdict() for row in rows], statistics.format_thesis_rows(rows)
    else:
        counts = count_splits(reading.posts(corpus, one_class=True))
        if corpus == "hatexplain" and is_public(corpus):
            kept = list(filter(reading.task.keeps, read_hatexplain()))
            for split, part in counts.items():
                marked = statistics.marked_words([post for post in kept if post.split == split])
                counts[split] = part._replace(marked_words={**part.marked_words, **marked})
        found = {split: part._asdict() for split, part in counts.items()}
        shown = format_counts(counts)
    typer.echo(json.dumps(found, default=vars) if as_json else show_controls(shown))
    if (thesis or reading.target) and not reading.strict:
        logger.info(_TOPIC)


@app.command()
def export(
    corpus: Annotated[str, typer.Argument(metavar="CORPUS", help="hatexplain")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Gets the 18 files.")
    ],
    target: Target = None,
    strict: Strict = False,
    rationale: Rationale = "union",
    overwrite: Overwrite = False,
) -> None:
    """Write a target group's posts as TSV, a file for each voting, split and purity filter."""
    from whyflag.corpora.public.hatexplain_export import export_target
    from whyflag.corpora.public.hatexplain_groups import GroupTask

    if corpus != "hatexplain" or target is None:
        raise InputError("name hatexplain and a group, as in: export hatexplain --target women")
    task = GroupTask(target=target, strict=strict, marks=rationale)
    paths = export_target(task, output, overwrite=overwrite)
    logger.info(f"Wrote {len(paths)} files to {output}. {'' if strict else _TOPIC}".strip())


@app.command()
def fetch(
    corpora: Annotated[
        list[str], typer.Argument(metavar="CORPUS...", help="Such as hatexplain or hasoc.")
    ],
    mirror: Annotated[
        str | None,
        typer.Option(metavar="URL", help="A server that stands in for raw.githubusercontent.com."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Download public corpora into WHYFLAG_DATA or your cache, and print their folders."""
    from whyflag.corpora.public.fetch import GITHUB, fetch_corpus

    for name in corpora:
        typer.echo(fetch_corpus(name, mirror=mirror or GITHUB, overwrite=overwrite))
