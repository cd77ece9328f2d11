"""`whyflag eraser`: scores anyone's explanations, given in ERASER's layout."""

import json
from pathlib import Path
from typing import Annotated

import typer

from whyflag.errors import InputError

app = typer.Typer(help="Score explanations in ERASER's layout.", no_args_is_help=True)


@app.command()
def score(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Holds docs and SPLIT.jsonl.")],
    predictions: Annotated[Path, typer.Argument(metavar="PREDICTIONS", help="JSON Lines.")],
    split: Annotated[str, typer.Option(metavar="S", help="The gold file's name.")] = "test",
    iou_thresholds: Annotated[
        str, typer.Option(metavar="T,T", help="The overlaps from which a span is a hit.")
    ] = "0.5",
    aopc_thresholds: Annotated[
        str, typer.Option(metavar="T,T", help="The thresholded scores that AOPC averages.")
    ] = "0.01,0.05,0.1,0.2,0.5",
) -> None:
    """Print ERASER's score file for some predictions."""
    from whyflag.studies.evaluation.eraser_score import score_eraser

    scores = score_eraser(
        folder,
        predictions,
        split=split,
        iou_thresholds=_shares("--iou-thresholds", iou_thresholds),
        aopc_thresholds=_shares("--aopc-thresholds", aopc_thresholds),
    )
    print(json.dumps(scores, indent=4, sort_keys=True))


def _shares(option: str, given: str) -> list[float]:
    try:
        shares = [float(each) for each in given.replace(",", " ").split()]
    except ValueError:
        shares = []
    if not shares or not all(0 <= share <= 1 for share in shares):
        raise InputError(f"{option} is {given!r}; give numbers from 0 to 1, such as 0.5,0.6")
    return shares
