"""Picks items one at a time, each for what it adds to those before it."""

from dataclasses import dataclass, replace

import numpy as np

from whyflag.rules.index import Ints, Mask
from whyflag.rules.learning.occurrences import Floats, Occurrences


@dataclass(frozen=True)
class Stakes:
    """What catching each post is worth: catching a group pays if its precision is above `bar`.

    For the best F1 the bar is half of that F1 (Lipton, Elkan and Narayanaswamy 2014).
    A post that is unlabelled, or caught already, has no weight.
    """

    positive: Mask
    weights: Floats
    bar: float
    caution: float
    node_cost: float = 1

    def within(self, posts: Mask) -> "Stakes":
        return replace(self, weights=self.weights * posts)

    def reversed(self) -> "Stakes":
        """The stakes of letting posts go, as an exception does."""
        return replace(self, positive=~self.positive, bar=1 - self.bar)

    def tally(self, found: Occurrences) -> tuple[Ints, Floats, Floats]:
        """Each item, the weight of its positive posts, and the weight of all its posts."""
        items, right = found.totals(self.weights * self.positive)
        return items, right, found.totals(self.weights)[1]

    def gain(self, right: Floats, caught: Floats) -> Floats:
        """Less a margin for chance, since the best of many items owes part of its gain to luck."""
        margin = self.caution * np.sqrt(caught * self.bar * (1 - self.bar))
        return right - self.bar * caught - margin

    def weigh(self, posts: Mask) -> tuple[float, float]:
        """The weight of the positive ones among these posts, and of them all."""
        return float(self.weights @ (posts & self.positive)), float(self.weights @ posts)

    def gain_of(self, posts: Mask) -> float:
        return float(self.gain(*map(np.asarray, self.weigh(posts))))


def pick(found: Occurrences, stakes: Stakes, *, most: int, support: int) -> tuple[list[int], Mask]:
    """Up to `most` items that each pay for their node, best first, and their weighed posts."""
    found = found.where((stakes.weights > 0)[found.posts])
    found = found.frequent(stakes.positive, support)
    picked: list[int] = []
    caught = np.zeros(len(stakes.weights), np.bool_)
    while len(picked) < most and len(found.items):
        items, right, total = stakes.within(~caught).tally(found)
        gains = stakes.gain(right, total)
        if gains.max() <= stakes.node_cost:
            break
        picked.append(int(items[gains.argmax()]))
        caught[found.posts_of(picked[-1])] = True
    return picked, caught
