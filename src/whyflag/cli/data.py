"""`whyflag data`: what is in a labelled corpus."""

import json

import typer

from whyflag.cli.options import (
    Corpus,
    Json,
    LabelColumn,
    NormalLabel,
    Purity,
    Strict,
    Target,
    TextColumn,
    Voting,
)
from whyflag.report.controls import show_controls

app = typer.Typer(help="Look at labelled corpora.", no_args_is_help=True)


@app.command()
def stats(
    corpus: Corpus,
    target: Target = None,
    voting: Voting = "majority",
    purity: Purity = "all",
    strict: Strict = False,
    as_json: Json = False,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    normal_label: NormalLabel = None,
) -> None:
    """Count the posts, labels and rationales in each split."""
    from whyflag.corpora.corpus import read_corpus
    from whyflag.corpora.counts import count_splits, format_counts
    from whyflag.corpora.public.hatexplain_groups import GroupTask

    posts = read_corpus(
        corpus,
        task=GroupTask(target=target, voting=voting, purity=purity, strict=strict),
        text_column=text_column,
        label_column=label_column,
        normal_label=normal_label,
    )
    counts = count_splits(posts)
    if as_json:
        print(json.dumps({split: part._asdict() for split, part in counts.items()}))
    else:
        typer.echo(show_controls(format_counts(counts)))
