"""How far marked words agree with those that people marked (DeYoung et al. 2020).

Spans count tokens from zero and leave out their end. An instance is one text's spans.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from whyflag.metrics.arrays import Bools, Floats, floats, harmonic_mean, mean, weights_or_ones
from whyflag.metrics.classification import Scores, scores_of_counts
from whyflag.metrics.ranking import auprc, auroc, average_precision

Spans = Sequence[tuple[int, int]]
IOU_THRESHOLD = 0.5


class Counts(NamedTuple):
    """For each instance: how many predicted items are right, and how many each side has."""

    hits: Floats
    predicted: Floats
    gold: Floats


class SoftScores(NamedTuple):
    """For each instance. The last two are NaN where all its tokens are gold, or none."""

    auprc: Floats
    average_precision: Floats
    roc_auc: Floats


def merged_spans(marked: ArrayLike) -> list[tuple[int, int]]:
    """Each run of marked tokens as one span."""
    edges = np.flatnonzero(np.diff(np.asarray(marked, dtype=np.int8), prepend=0, append=0)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def single_spans(marked: ArrayLike) -> list[tuple[int, int]]:
    """Each marked token as a span of its own."""
    return [(at, at + 1) for at in np.flatnonzero(marked).tolist()]


def covered(spans: Iterable[tuple[int, int]], length: int) -> Bools:
    marked = np.zeros(length, dtype=bool)
    for start, end in spans:
        marked[start:end] = True
    return marked


def span_counts(predicted: Sequence[Spans], gold: Sequence[Spans]) -> Counts:
    """A span is right if the gold has exactly that span."""
    pairs = zip(map(set, predicted), map(set, gold), strict=True)
    return _counts((len(ours & theirs), len(ours), len(theirs)) for ours, theirs in pairs)


def token_counts(predicted: Sequence[Spans], gold: Sequence[Spans]) -> Counts:
    return span_counts(list(map(_tokens, predicted)), list(map(_tokens, gold)))


def iou_counts(
    predicted: Sequence[Spans],
    gold: Sequence[Spans],
    threshold: float = IOU_THRESHOLD,
    *,
    one_to_one: bool = False,
) -> Counts:
    """A span is right if its intersection over union with a gold span reaches the threshold.

    ERASER lets several spans hit the same gold span, so that its recall can pass 1.
    `one_to_one` does not; it expects that no side's spans overlap each other.
    """
    pairs = zip(map(set, predicted), map(set, gold), strict=True)
    return _counts(
        (_hits(sorted(ours), sorted(theirs), threshold, one_to_one), len(ours), len(theirs))
        for ours, theirs in pairs
    )


def micro(counts: Counts, weights: ArrayLike | None = None) -> Scores:
    """From the counts of all instances together."""
    weights = weights_or_ones(weights, len(counts.hits))
    return scores_of_counts(*(weights @ each for each in counts))


def instance_macro(counts: Counts, weights: ArrayLike | None = None) -> Scores:
    """Each figure's own mean, over the instances where either side marks something."""
    weights = weights_or_ones(weights, len(counts.hits)) * (counts.predicted + counts.gold > 0)
    return Scores(*(_mean_or_zero(each, weights) for each in scores_of_counts(*counts)))


def iou_macro(
    counts: Counts, weights: ArrayLike | None = None, *, abstaining_is_free: bool = True
) -> Scores:
    """Mean precision, mean recall, and the harmonic mean of those two.

    ERASER takes precision only over instances with a prediction, so abstaining costs it nothing.
    """
    weights, each = weights_or_ones(weights, len(counts.hits)), scores_of_counts(*counts)
    judged = counts.predicted if abstaining_is_free else counts.predicted + counts.gold
    precision = _mean_or_zero(each.precision, weights * (judged > 0))
    recall = _mean_or_zero(each.recall, weights * (counts.gold > 0))
    return Scores(precision, recall, harmonic_mean(precision, recall))


def soft_scores(scores: Sequence[Floats], gold: Sequence[Bools]) -> SoftScores:
    """How well a score for each token ranks the gold tokens first."""
    rows = [
        (auprc(truth, each), average_precision(truth, each), float(auroc(truth, each)))
        if 0 < truth.sum() < len(truth)
        else (auprc(truth, each), np.nan, np.nan)
        for each, truth in zip(scores, gold, strict=True)
    ]
    return SoftScores(*floats(rows).reshape(-1, 3).T)


def _counts(rows: Iterable[tuple[int, int, int]]) -> Counts:
    return Counts(*floats(list(rows)).reshape(-1, 3).T)


def _tokens(spans: Spans) -> Spans:
    return [(at, at + 1) for start, end in spans for at in range(start, end)]


def _hits(predicted: Spans, gold: Spans, threshold: float, one_to_one: bool) -> int:
    if not gold:
        return len(predicted) if threshold <= 0 else 0
    starts, ends = np.array(gold).T
    free, hits = np.ones(len(gold), dtype=bool), 0
    for start, end in predicted:
        shared = (np.minimum(ends, end) - np.maximum(starts, start)).clip(min=0)
        union = (ends - starts + end - start - shared).clip(min=1)
        fitting = np.flatnonzero(free & (shared / union >= threshold))
        if len(fitting):
            hits += 1
            # Spans lie in a row, so taking the leftmost never costs a later span its partner.
            free[fitting[0]] = not one_to_one
    return hits


def _mean_or_zero(values: Floats, weights: Floats) -> Floats:
    return np.nan_to_num(mean(values, weights))
