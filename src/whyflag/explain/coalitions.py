"""Chooses which words to keep, for the methods that fit a model to many masked texts."""

from collections.abc import Iterator
from itertools import combinations
from math import comb

import numpy as np

from whyflag.explain.masking import Masks
from whyflag.models.classifier import Floats

LARGEST_PILOT = 800


def every_mask(words: int) -> Masks:
    """Row `r` keeps word `i` if bit `i` of `r` is set."""
    masks: Masks = (np.arange(2**words)[:, None] >> np.arange(words)) & 1 == 1
    return masks


def pilot_size(words: int, samples: int) -> int:
    """How many samples come first, to tell how many more are needed."""
    return min(samples, max(3 * words, min(samples // 4, LARGEST_PILOT)))


class Strata:
    """Distinct masks, in a fixed share for each number of words kept.

    A size that has few masks gets them all, and leaves the rest of its share to the others.
    """

    def __init__(
        self, words: int, shares: Floats, random: np.random.Generator, *, paired: bool = False
    ) -> None:
        """`shares[k]` is for masks that keep `k` words. `paired` ones stand for their opposites."""
        self.masks = np.zeros((0, words), dtype=bool)
        self._sizes = np.flatnonzero(shares)
        self._shares = shares[self._sizes]
        self._drawn = np.zeros(len(self._sizes), dtype=int)
        self._possible = np.array([float(comb(words, size)) for size in self._sizes])
        if paired:
            self._possible[2 * self._sizes == words] /= 2
        self._sources = [_distinct(words, size, random, paired) for size in self._sizes.tolist()]

    def extend(self, total: int) -> Masks:
        """Draw until there are `total` masks, or none is left. Returns the new ones."""
        new = []
        for _ in range(min(total, int(self._possible.sum())) - len(self.masks)):
            owed = np.where(self._drawn < self._possible, self._shares / (self._drawn + 0.5), 0)
            at = owed.argmax()
            self._drawn[at] += 1
            new.append(next(self._sources[at]))
        added = np.array(new, dtype=bool).reshape(-1, self.masks.shape[1])
        self.masks = np.concatenate([self.masks, added])
        return added

    def weights(self, mass: Floats) -> Floats:
        """`mass[k]`, divided among the masks of size `k`."""
        sizes = self.masks.sum(axis=1)
        weights: Floats = mass[sizes] / self._drawn[self._sizes.searchsorted(sizes)]
        return weights

    def unseen(self) -> Floats:
        """For each mask, the share of those of its size that have not been drawn."""
        at = self._sizes.searchsorted(self.masks.sum(axis=1))
        shares: Floats = 1 - self._drawn[at] / self._possible[at]
        return shares


def _distinct(words: int, size: int, random: np.random.Generator, paired: bool) -> Iterator[Masks]:
    """Every mask of one size once, in random order."""
    halved = paired and 2 * size == words
    seen = set()
    if comb(words, size) <= 64:
        listed = np.array([np.isin(np.arange(words), c) for c in combinations(range(words), size)])
        yield from random.permutation(listed[listed[:, 0]] if halved else listed)
    while True:
        for mask in random.random((16, words)).argsort(axis=1) < size:
            mask = ~mask if halved and not mask[0] else mask
            if mask.tobytes() not in seen:
                seen.add(mask.tobytes())
                yield mask
