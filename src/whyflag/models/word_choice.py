"""Which words the multitask network marks, given its score for each."""

from collections.abc import Sequence
from itertools import pairwise

# People mark whole phrases, so the words between two marked ones need only this share of the
# threshold, on average.
BRIDGE = 0.65


def choose_words(scores: Sequence[float], threshold: float) -> list[bool]:
    """The strongest word is always marked, and a word that scores 0 never."""
    least = min(threshold, max(scores, default=0))
    chosen = [score >= least and score > 0 for score in scores]
    for left, right in pairwise([at for at, marked in enumerate(chosen) if marked]):
        between = scores[left + 1 : right]
        if between and sum(between) >= BRIDGE * threshold * len(between):
            chosen[left + 1 : right] = [score > 0 for score in between]
    return chosen
