"""Whether scores separate harmful from harmless posts equally well for every group.

The three AUCs are those of Borkan et al. (2019), as HateXplain uses them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from whyflag.metrics.arrays import Floats, floats, ratio, weights_or_ones
from whyflag.metrics.ranking import auroc

# A negative power lets the worst group weigh most.
POWER = -5


class BiasAucs(NamedTuple):
    """Each is NaN where one of its two sides has no post."""

    subgroup: Floats  # the group's harmful posts against its harmless ones
    bpsn: Floats  # the others' harmful posts against its harmless ones: low means false alarms
    bnsp: Floats  # its harmful posts against the others' harmless ones: low means misses


def bias_aucs(
    harmful: ArrayLike, scores: ArrayLike, member: ArrayLike, weights: ArrayLike | None = None
) -> BiasAucs:
    """The AUCs of the group whose posts are `member`. All other posts are the background."""
    harmful, member = np.asarray(harmful, dtype=bool), np.asarray(member, dtype=bool)
    scores, weights = floats(scores), weights_or_ones(weights, len(harmful))
    subsets = (member, member != harmful, member == harmful)
    return BiasAucs(*(auroc(harmful[kept], scores[kept], weights[..., kept]) for kept in subsets))


def power_mean(aucs: Sequence[ArrayLike], power: float = POWER) -> Floats:
    """One figure for the AUCs of several groups. Those that are NaN are left out."""
    values = floats(np.array(aucs))
    with np.errstate(divide="ignore"):
        total, count = np.nansum(values**power, axis=0), (~np.isnan(values)).sum(axis=0)
        return floats(ratio(total, count, undefined=np.nan) ** (1 / power))
