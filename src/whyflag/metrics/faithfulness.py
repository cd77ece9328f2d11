"""Whether marked words are what a prediction rests on. Each function gives a value for each post.

`original`, `without`, `alone` and `empty` are one class's probability on the post, on the post
without the words, on the words alone, and on no text at all.
"""

import numpy as np

from whyflag.metrics.arrays import Floats, floats, ratio

# The shares of a post's words over which the area over the perturbation curve is taken.
AOPC_SHARES = (0.01, 0.05, 0.1, 0.2, 0.5)
_LEAST_NULL_DIFFERENCE = 1e-5


def normalised_comprehensiveness(original: Floats, without: Floats, empty: Floats) -> Floats:
    """Carton et al. (2020): the share of the post's whole effect that deleting the words undoes."""
    return _share(original - without, original - empty)


def normalised_sufficiency(original: Floats, alone: Floats, empty: Floats) -> Floats:
    """Carton et al.: the share of that effect which the words have alone. Higher is better."""
    whole = original - empty
    return _share(whole - (original - alone).clip(min=0), whole)


def entropy(rows: Floats) -> Floats:
    """Of each row of class probabilities, in nats."""
    rows = _normalised(rows)
    return floats(-(rows * np.log(np.where(rows > 0, rows, 1))).sum(axis=-1))


def kl_divergence(perturbed: Floats, original: Floats) -> Floats:
    """Infinite where the perturbed row gives a class that the original rules out."""
    perturbed, original = _normalised(perturbed), _normalised(original)
    odds = np.where(perturbed > 0, ratio(perturbed, original, undefined=np.inf), 1)
    return floats((perturbed * np.log(odds)).sum(axis=-1))


def _share(part: Floats, whole: Floats) -> Floats:
    return ratio(part, np.where(whole < _LEAST_NULL_DIFFERENCE, 0, whole)).clip(0, 1)


def _normalised(rows: Floats) -> Floats:
    return ratio(rows, rows.sum(axis=-1, keepdims=True))
