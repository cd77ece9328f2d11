"""How far a figure could move on another sample of posts."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from math import nan, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from whyflag.metrics.arrays import Floats, floats, mean

LEVEL = 0.95
RESAMPLES = 1000
_WEIGHTS_AT_ONCE = 2_000_000


class Interval(NamedTuple):
    low: float
    high: float


def wilson(hits: float, count: int, *, level: float = LEVEL) -> Interval:
    """The interval of a rate, which holds near 0 and 1 and for few posts too."""
    if not count:
        return Interval(0.0, 1.0)
    z = NormalDist().inv_cdf((1 + level) / 2)
    centre = (hits + z**2 / 2) / (count + z**2)
    reach = z * sqrt(hits * (count - hits) / count + z**2 / 4) / (count + z**2)
    return Interval(centre - reach if hits else 0.0, centre + reach if hits < count else 1.0)


def bootstrap(
    figures: Callable[[Floats], Mapping[str, ArrayLike]],
    count: int,
    *,
    resamples: int = RESAMPLES,
    seed: int = 0,
    level: float = LEVEL,
) -> dict[str, Interval]:
    """A percentile interval for each named figure of `count` posts.

    `figures` is given a row of weights for each resample: how often it drew each post. The same
    `count` and `seed` draw the same posts, so systems are compared on the same resamples.
    """
    drawn = defaultdict(list)
    for weights in _resampled(count, resamples, seed):
        for name, values in figures(weights).items():
            drawn[name].append(floats(values))
    return {name: _percentiles(np.concatenate(parts), level) for name, parts in drawn.items()}


def mean_interval(values: ArrayLike, *, resamples: int = RESAMPLES, seed: int = 0) -> Interval:
    """The bootstrap interval of a mean."""
    values = floats(values)
    found = bootstrap(lambda w: {"": mean(values, w)}, len(values), resamples=resamples, seed=seed)
    return found.get("", Interval(nan, nan))


def _resampled(count: int, resamples: int, seed: int) -> Iterator[Floats]:
    if not count:
        return
    random, block = np.random.default_rng(seed), max(1, _WEIGHTS_AT_ONCE // count)
    for done in range(0, resamples, block):
        rows = min(block, resamples - done)
        cells = random.integers(count, size=(rows, count)) + count * np.arange(rows)[:, None]
        yield floats(np.bincount(cells.ravel(), minlength=rows * count).reshape(rows, count))


def _percentiles(values: Floats, level: float) -> Interval:
    known = values[np.isfinite(values)]
    if not len(known):
        return Interval(nan, nan)
    return Interval(*np.quantile(known, [(1 - level) / 2, (1 + level) / 2]).tolist())
