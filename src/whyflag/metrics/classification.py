"""Precision, recall and F1 of predicted labels. A figure with nothing to count is 0."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from whyflag.metrics.arrays import Bools, Floats, harmonic_mean, ratio, weights_or_ones


class Scores(NamedTuple):
    precision: Floats
    recall: Floats
    f1: Floats


def scores_of_counts(hits: ArrayLike, predicted: ArrayLike, gold: ArrayLike) -> Scores:
    precision, recall = ratio(hits, predicted), ratio(hits, gold)
    return Scores(precision, recall, harmonic_mean(precision, recall))


def binary_scores(
    gold: ArrayLike, predicted: ArrayLike, weights: ArrayLike | None = None
) -> Scores:
    """For a yes or no a post. Given a column for each class, it gives a figure for each."""
    gold, predicted = np.asarray(gold, dtype=bool), np.asarray(predicted, dtype=bool)
    weights = weights_or_ones(weights, len(gold))
    return scores_of_counts(weights @ (gold & predicted), weights @ predicted, weights @ gold)


def one_hot(labels: Sequence[str], classes: Sequence[str]) -> Bools:
    """A row for each label and a column for each class."""
    column = {name: at for at, name in enumerate(classes)}
    places = np.array([column.get(label, -1) for label in labels], dtype=np.intp)
    return np.asarray(places[:, None] == np.arange(len(classes)))


def confusion(gold: Sequence[str], predicted: Sequence[str], classes: Sequence[str]) -> Floats:
    """How many posts of each true class (a row) were given each class (a column)."""
    return one_hot(gold, classes).T.astype(np.float64) @ one_hot(predicted, classes)


def classification_report(gold: Sequence[str], predicted: Sequence[str]) -> dict[str, Any]:
    """Each class that occurs, the accuracy and two averages, under scikit-learn's keys."""
    classes = sorted({*gold, *predicted})
    truth, guess = one_hot(gold, classes), one_hot(predicted, classes)
    table, support = np.array(binary_scores(truth, guess)), truth.sum(axis=0)

    def entry(figures: Floats, posts: float) -> dict[str, float]:
        names = ("precision", "recall", "f1-score", "support")
        return dict(zip(names, (*figures.tolist(), float(posts)), strict=True))

    return {
        **{name: entry(table[:, at], support[at]) for at, name in enumerate(classes)},
        "accuracy": float(ratio((truth & guess).sum(), len(gold))),
        "macro avg": entry(ratio(table.sum(axis=1), len(classes)), len(gold)),
        "weighted avg": entry(ratio(table @ support, len(gold)), len(gold)),
    }
