"""What these models share: a class for each post, a threshold and a card."""

import logging
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from whyflag.corpora.examples import Example, Split, gravity
from whyflag.decision import NORMAL
from whyflag.metrics.classification import binary_scores
from whyflag.metrics.ranking import auroc
from whyflag.models.classifier import Floats
from whyflag.models.folder import CARD, write_manifest
from whyflag.models.loading import load_model

logger = logging.getLogger(__name__)

# With fewer harmful or harmless posts than this, a chosen threshold is worse than a half.
LEAST_POSTS = 20
# Nearest to a half first, which settles ties.
THRESHOLDS = sorted((step / 100 for step in range(2, 99)), key=lambda t: abs(t - 0.5))


class Labelled(NamedTuple):
    texts: list[str]
    labels: list[str]

    @classmethod
    def of(cls, examples: Iterable[Example], split: Split) -> "Labelled":
        chosen = [example for example in examples if example.split == split]
        return cls([example.text for example in chosen], list(map(likeliest_label, chosen)))


def likeliest_label(example: Example) -> str:
    """The class with most votes; of equals, the mildest. An open vote is shared out."""
    shares: dict[str, float] = {}
    for vote, share in example.votes.items():
        for label in vote:
            shares[label] = shares.get(label, 0) + share / len(vote)
    return max(shares, key=lambda label: (round(shares[label], 9), gravity(label)))


def softmax_form(regression: Any) -> tuple[Floats, Floats]:
    """A fitted logistic regression's weights and bias, with a column for every class."""
    weights, bias = regression.coef_.T, regression.intercept_
    if len(bias) == 1:  # scikit-learn keeps only the second of two classes
        return np.hstack([np.zeros_like(weights), weights]), np.array([0.0, bias[0]])
    return weights, bias


def finish(
    folder: Path,
    kind: str,
    fields: dict[str, Any],
    validation: Labelled,
    *,
    summary: str,
    threshold: float | None = None,
) -> None:
    """Write the manifest and the card. Without `threshold`, it is chosen for validation F1."""
    write_manifest(folder, kind, fields | {"threshold": 0.5})
    model = load_model(folder)
    harm = 1 - model.predict_proba(validation.texts)[:, -1]
    harmful = np.array([label != NORMAL for label in validation.labels], bool)
    if threshold is None:
        threshold = _best_threshold(harmful, harm)
    write_manifest(folder, kind, fields | {"threshold": threshold})
    lines = [
        f"# {model.name}\n\n{summary}\n",
        f"- Classes: {', '.join(model.labels)}",
        f"- A post is flagged when `1 - normal` is at least {threshold}.\n",
        *(_figures(harmful, harm, threshold) if len(set(harmful)) == 2 else ()),
        "## Data and limits\n",
        "The model comes from its maker's own posts and models, and takes its licence from them.",
        "Its files may hold words of those posts. It reads only the languages that it was trained",
        "on, it errs in both directions, and a person should review what it flags.\n",
    ]
    (folder / CARD).write_text("\n".join(lines), encoding="utf-8")


def _best_threshold(harmful: np.ndarray, harm: Floats) -> float:
    counts = Counter(harmful.tolist())
    if min(counts[True], counts[False]) < LEAST_POSTS:
        logger.info("too few validation posts to choose a threshold; keeping 0.5")
        return 0.5
    return max(THRESHOLDS, key=lambda least: float(binary_scores(harmful, harm >= least).f1))


def _figures(harmful: np.ndarray, harm: Floats, threshold: float) -> list[str]:
    figures = (*binary_scores(harmful, harm >= threshold), auroc(harmful, harm))
    return [
        "## Validation\n",
        "Harmful against harmless, on the posts that its settings were chosen on.\n",
        "| Posts | Precision | Recall | F1 | AUROC |\n|--:|--:|--:|--:|--:|",
        f"| {len(harm):,} | {' | '.join(f'{float(figure):.3f}' for figure in figures)} |\n",
    ]
