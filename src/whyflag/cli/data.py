"""`whyflag data`, and the options of every command that takes a CORPUS."""

import json
from typing import Annotated

import typer

from whyflag.report.controls import show_controls

app = typer.Typer(help="Look at labelled corpora.", no_args_is_help=True)

_CORPUS_HELP = "A labelled file, or a public corpus's name such as hatexplain."
Corpus = Annotated[str, typer.Argument(metavar="CORPUS", help=_CORPUS_HELP)]
Target = Annotated[
    str | None, typer.Option(metavar="GROUP", help="HateXplain: posts about this group, or not.")
]
Voting = Annotated[
    str,
    typer.Option(metavar="V", help="HateXplain: a majority must name the group, or a minority."),
]
Purity = Annotated[
    str, typer.Option(metavar="P", help="HateXplain: the posts to keep: all, one_majority or pure.")
]
Strict = Annotated[
    bool, typer.Option("--strict", help="HateXplain: a normal post about the group is negative.")
]
TextColumn = Annotated[str | None, typer.Option(metavar="C", help="The column of posts.")]
LabelColumn = Annotated[str | None, typer.Option(metavar="C", help="The column of true labels.")]
NormalLabel = Annotated[str | None, typer.Option(metavar="L", help="The label of harmless posts.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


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
