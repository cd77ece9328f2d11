"""`whyflag check`: the decision on one post."""

import json
from typing import Annotated

import typer

from whyflag.cli import options


def check(
    text: Annotated[str, typer.Argument(help="The post. Put -- before one that starts with -.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the decision as JSON.")] = False,
    model: options.Model = "default",
    rules: options.Rules = None,
    shipped_rules: options.ShippedRules = True,
    threshold: options.Threshold = None,
) -> None:
    """Decide on one post and show the words that decided it. Exits 0 whatever the verdict."""
    from whyflag.detector import Detector

    detector = Detector.load(model, rules=rules, shipped_rules=shipped_rules, threshold=threshold)
    decision = detector.check(text)
    if as_json:
        print(json.dumps(decision.to_dict()))
    else:
        from rich.console import Console

        from whyflag.report.terminal import print_decision

        print_decision(Console(highlight=False), text, decision)
