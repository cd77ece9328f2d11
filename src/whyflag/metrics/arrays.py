"""The arithmetic that the metrics share.

Most metrics take `weights`: how often each post counts. One row of weights gives one figure, and a
matrix gives a figure for each row, which is how a thousand bootstrap samples take a single pass.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]


def floats(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float64)


def weights_or_ones(weights: ArrayLike | None, count: int) -> Floats:
    return np.ones(count) if weights is None else floats(weights)


def ratio(part: ArrayLike, whole: ArrayLike, *, undefined: float = 0.0) -> Floats:
    """`part / whole`, and `undefined` where the whole is nothing."""
    part, whole = np.broadcast_arrays(floats(part), floats(whole))
    return floats(np.divide(part, whole, out=np.full(part.shape, undefined), where=whole != 0))


def harmonic_mean(precision: ArrayLike, recall: ArrayLike) -> Floats:
    precision, recall = floats(precision), floats(recall)
    return ratio(2 * precision * recall, precision + recall)


def mean(values: ArrayLike, weights: ArrayLike | None = None) -> Floats:
    """The mean of the values that are not NaN; NaN where there is none."""
    values = floats(values)
    weights, known = weights_or_ones(weights, len(values)), ~np.isnan(values)
    return ratio(weights @ np.where(known, values, 0), weights @ known, undefined=np.nan)


def finite(value: ArrayLike) -> float | None:
    """One figure as JSON takes it, which has no NaN."""
    return float(floats(value)) if np.isfinite(value) else None
