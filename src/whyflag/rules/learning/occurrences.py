"""Which posts hold which items, as a sparse table."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whyflag.rules.index import Ints, Mask

Floats = NDArray[np.float64]


class Occurrences(NamedTuple):
    """Distinct pairs of an item and a post, sorted by item. An item is any number."""

    items: Ints
    posts: Ints

    @classmethod
    def of(cls, items: Ints, posts: Ints) -> "Occurrences":
        """From pairs in the order of their posts, which may repeat."""
        order = np.argsort(items, kind="stable")
        items, posts = items[order], posts[order]
        return cls(items, posts).where(_changes(items) | _changes(posts))

    def where(self, keep: Mask) -> "Occurrences":
        places = np.flatnonzero(keep)
        return Occurrences(self.items[places], self.posts[places])

    def starts(self) -> Ints:
        """Where each item's pairs begin."""
        return np.flatnonzero(_changes(self.items))

    def totals(self, values: Floats) -> tuple[Ints, Floats]:
        """Each item, and the sum over its posts of their `values`."""
        starts = self.starts()
        return self.items[starts], np.add.reduceat(values[self.posts], starts)

    def frequent(self, counted: Mask, least: int) -> "Occurrences":
        """Only the items that at least `least` of the `counted` posts hold."""
        _, counts = self.totals(counted.astype(np.float64))
        sizes = np.diff(self.starts(), append=len(self.items))
        return self.where(np.repeat(counts >= least, sizes))

    def posts_of(self, item: int) -> Ints:
        start, end = np.searchsorted(self.items, [item, item + 1])
        return self.posts[start:end]


def _changes(values: Ints) -> Mask:
    changed = np.ones(len(values), np.bool_)
    changed[1:] = values[1:] != values[:-1]
    return changed
