"""`whyflag check`: the decision on one post."""

import json
from typing import Annotated

import typer


def check(
    text: Annotated[str, typer.Argument(help="The post. Put -- before one that starts with -.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the decision as JSON.")] = False,
    model: Annotated[str, typer.Option(metavar="M", help="A model's name or folder.")] = "default",
    threshold: Annotated[
        float | None, typer.Option(metavar="T", help="Flag posts from this probability up.")
    ] = None,
) -> None:
    """Decide on one post and show the words that decided it. Exits 0 whatever the verdict."""
    from whyflag.detector import Detector

    decision = Detector.load(model, threshold=threshold).check(text)
    if as_json:
        print(json.dumps(decision.to_dict()))
    else:
        from rich.console import Console

        from whyflag.report.terminal import print_decision

        print_decision(Console(highlight=False), text, decision)
