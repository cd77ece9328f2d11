"""The options that choose a detector, for every command that loads one."""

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
