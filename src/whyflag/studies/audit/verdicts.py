"""What any classifier makes of some texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whyflag.metrics.arrays import Bools
from whyflag.models.classifier import Classifier, Floats, checked_probabilities, harmless_class

# For a classifier that has no threshold of its own.
THRESHOLD = 0.5


class Verdicts(NamedTuple):
    harm: Floats  # the probability that a text is not normal
    flagged: Bools
    hate: Bools  # flagged, and as `hate` if the classifier has that class


def threshold_of(classifier: Classifier) -> float:
    return float(getattr(classifier, "threshold", THRESHOLD))


def judge(classifier: Classifier, texts: Sequence[str]) -> Verdicts:
    labels, rows = list(classifier.labels), checked_probabilities(classifier, texts)
    harmless = labels.index(harmless_class(labels))
    harm = 1 - rows[:, harmless]
    flagged = harm >= threshold_of(classifier)
    del labels[harmless]
    if "hate" not in labels:
        return Verdicts(harm, flagged, flagged)
    likeliest = np.delete(rows, harmless, axis=1).argmax(axis=1)
    return Verdicts(harm, flagged, flagged & (likeliest == labels.index("hate")))
