"""Finds a figure by its name in the result of an evaluation, and shows it."""

from typing import Any

from whyflag.studies.reproduction.tables import MISSING, dig, figure

HEADINGS = {
    "predicted": "Flagged",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
    "auroc": "AUROC",
    "subgroup": "Subgroup",
    "bpsn": "BPSN",
    "bnsp": "BNSP",
    "iou_f1": "IOU F1",
    "iou_precision": "IOU P",
    "iou_recall": "IOU R",
    "token_f1": "Token F1",
    "token_precision": "Token P",
    "token_recall": "Token R",
    "auprc": "AUPRC",
    "comprehensiveness": "Comp. ↑",
    "sufficiency": "Suff. ↓",
    "posts": "Posts",
}
LEGEND = (
    "A cell reads: ours (95 % bootstrap interval over posts) / *published*. "
    f"{MISSING} is a run that is not done, or a figure that does not apply."
)

_COUNTS = ("predicted", "posts")
_PARTS = ("classification", "bias", "plausibility", "faithfulness")


def cell(result: Any, name: str, theirs: float | None = None, *, within: str = "") -> str:
    """`within` names a narrower set of the explanations' figures, such as `true_positives`."""
    parts = [dig(result, part, *filter(None, [within])) for part in _PARTS]
    if name == "posts":
        parts = parts[2:]
    return beside(next((part for part in parts if part and name in part), None), name, theirs)


def beside(figures: Any, name: str, theirs: float | None = None) -> str:
    """One of a mapping's figures, with its interval, and then the published one."""
    places = 0 if name in _COUNTS else 3
    ours = figure(dig(figures, name), dig(figures, "intervals", name), places=places)
    return ours if theirs is None else f"{ours} / *{figure(theirs, places=places)}*"


def headings(names: list[str]) -> list[str]:
    return [HEADINGS[name] for name in names]
