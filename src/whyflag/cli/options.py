"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Model = Annotated[str, typer.Option(metavar="M", help="A model's name or folder, or a rule file.")]
Rules = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="A rule file that overrules the model. Can be repeated."),
]
ShippedRules = Annotated[
    bool, typer.Option(help="Whether the default model cites whyflag's own rules.")
]
Threshold = Annotated[
    float | None, typer.Option(metavar="T", help="Flag posts from this probability up.")
]

TextColumn = Annotated[
    str | None, typer.Option(metavar="C", help="The column of posts, if it is not obvious.")
]
IdColumn = Annotated[
    str | None, typer.Option(metavar="C", help="The column of ids, if it is not obvious.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]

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
LabelColumn = Annotated[str | None, typer.Option(metavar="C", help="The column of true labels.")]
NormalLabel = Annotated[str | None, typer.Option(metavar="L", help="The label of harmless posts.")]
