"""The words on which every system is scored, and how marks on them compare with people's."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from whyflag.corpora.corpus import LabelledPost
from whyflag.explain.words import word_spans
from whyflag.metrics import plausibility
from whyflag.metrics.arrays import Bools, Floats
from whyflag.text.post import Span

# Named figures from a weight for each post.
Figures = Callable[[Floats], dict[str, Floats]]


def words_of(post: LabelledPost) -> Sequence[Span]:
    """The corpus's own tokens where it has them."""
    return word_spans(post.post.text) if post.words is None else post.words


def touched(words: Sequence[Span], spans: Iterable[tuple[int, int]]) -> Bools:
    """Which words share a character with one of the spans."""
    return plausibility.covered(words_under(words, spans), len(words))


def words_under(words: Sequence[Span], spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """For each span, the place of its first word, and that after its last."""
    starts, ends = [word[0] for word in words], [word[1] for word in words]
    return [(bisect_right(ends, start), bisect_left(starts, end)) for start, end in spans]


def top_words(scores: Floats, count: int) -> Bools:
    """Ties go to the later word, as in HateXplain."""
    chosen = np.zeros(len(scores), dtype=bool)
    chosen[np.argsort(scores, kind="stable")[::-1][:count]] = True
    return chosen


def agreement(marked: Sequence[Bools], gold: Sequence[Bools]) -> dict[str, float]:
    """The IOU and token figures of some posts, on an equal footing."""
    figures = overlap_figures(list(map(plausibility.merged_spans, marked)), gold, equal=True)
    return {name: float(value) for name, value in figures(np.ones(len(gold))).items()}


def overlap_figures(
    marked: Sequence[plausibility.Spans], gold: Sequence[Bools], *, equal: bool
) -> Figures:
    truth = list(map(plausibility.merged_spans, gold))
    spans = plausibility.iou_counts(marked, truth, one_to_one=equal)
    tokens = plausibility.token_counts(marked, truth)

    def figures(weights: Floats) -> dict[str, Floats]:
        units = {
            "iou": plausibility.iou_macro(spans, weights, abstaining_is_free=not equal),
            "token": plausibility.instance_macro(tokens, weights),
        }
        return {f"{unit}_{k}": v for unit, each in units.items() for k, v in each._asdict().items()}

    return figures
