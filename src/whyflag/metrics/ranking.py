"""How well scores rank the positives first. Tied scores form one threshold."""

import numpy as np
from numpy.typing import ArrayLike

from whyflag.metrics.arrays import Floats, floats, harmonic_mean, ratio, weights_or_ones


def auroc(gold: ArrayLike, scores: ArrayLike, weights: ArrayLike | None = None) -> Floats:
    """The chance that a positive outscores a negative; NaN unless there are both."""
    _, positives, negatives = _by_threshold(gold, scores, weights)
    above = positives.cumsum(axis=-1) - positives / 2
    pairs = positives.sum(axis=-1) * negatives.sum(axis=-1)
    return ratio((above * negatives).sum(axis=-1), pairs, undefined=np.nan)


def macro_auroc(gold: ArrayLike, scores: ArrayLike, weights: ArrayLike | None = None) -> Floats:
    """The mean of each class against the rest, from a column of both for each class."""
    columns = zip(np.asarray(gold).T, floats(scores).T, strict=True)
    return floats(np.mean([auroc(truth, score, weights) for truth, score in columns], axis=0))


def auprc(gold: ArrayLike, scores: ArrayLike) -> float:
    """The trapezoid area under the precision-recall curve, which starts at precision 1.

    Without any positive it is 0.5, as in ERASER.
    """
    _, precision, recall = precision_recall_curve(gold, scores)
    before = np.concatenate([[1.0], precision])[:-1]
    return float(np.diff(recall, prepend=0) @ (before + precision) / 2)


def average_precision(gold: ArrayLike, scores: ArrayLike) -> float:
    _, precision, recall = precision_recall_curve(gold, scores)
    return float(np.diff(recall, prepend=0) @ precision)


def precision_recall_curve(gold: ArrayLike, scores: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """Each distinct score, highest first, with the precision and recall of flagging from there."""
    thresholds, positives, negatives = _by_threshold(gold, scores, None)
    hits = positives.cumsum()
    precision = ratio(hits, hits + negatives.cumsum())
    return thresholds, precision, ratio(hits, positives.sum(), undefined=1.0)


def best_f1_threshold(gold: ArrayLike, scores: ArrayLike) -> float:
    """The score from which flagging gives the highest F1."""
    thresholds, precision, recall = precision_recall_curve(gold, scores)
    return float(thresholds[harmonic_mean(precision, recall).argmax()])


def _by_threshold(
    gold: ArrayLike, scores: ArrayLike, weights: ArrayLike | None
) -> tuple[Floats, Floats, Floats]:
    """Each distinct score, highest first, and how many positives and negatives have it."""
    gold, scores = np.asarray(gold, dtype=bool), floats(scores)
    order = np.argsort(-scores, kind="stable")
    weights = weights_or_ones(weights, len(gold))[..., order]
    scores = scores[order]
    if not len(scores):
        return scores, weights, weights
    firsts = np.flatnonzero(np.concatenate([[True], scores[1:] != scores[:-1]]))
    positives = np.add.reduceat(weights * gold[order], firsts, axis=-1)
    return scores[firsts], positives, np.add.reduceat(weights, firsts, axis=-1) - positives
