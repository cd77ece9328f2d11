"""What any classifier makes of some texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whyflag.errors import ModelError
from whyflag.models.classifier import Classifier, Floats

Bools = NDArray[np.bool_]

# For a classifier that has no threshold of its own.
THRESHOLD = 0.5


class Verdicts(NamedTuple):
    harm: Floats  # the probability that a text is not normal
    flagged: Bools
    hate: Bools  # flagged, and as `hate` if the classifier has that class


def threshold_of(classifier: Classifier) -> float:
    return float(getattr(classifier, "threshold", THRESHOLD))


def judge(classifier: Classifier, texts: Sequence[str]) -> Verdicts:
    labels = list(classifier.labels)
    rows = np.asarray(classifier.predict_proba(texts), dtype=float)
    # NaN compares as false, so a broken classifier would pass for one that raises no false alarm.
    if rows.shape != (len(texts), len(labels)) or not np.isfinite(rows).all():
        raise ModelError(
            f"predict_proba must give {len(labels)} finite probabilities for each text, "
            f"in the order {', '.join(labels)}"
        )
    harm = 1 - rows[:, -1]
    flagged = harm >= threshold_of(classifier)
    if "hate" not in labels[:-1]:
        return Verdicts(harm, flagged, flagged)
    return Verdicts(harm, flagged, flagged & (rows[:, :-1].argmax(axis=1) == labels.index("hate")))
