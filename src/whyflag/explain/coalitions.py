"""Masks by the number of words that they keep."""

from collections.abc import Iterator
from itertools import combinations, islice
from math import comb

import numpy as np
from numpy.typing import NDArray

from whyflag.explain.masking import Masks
from whyflag.models.classifier import Floats


def every_mask(words: int) -> Masks:
    """Row `r` keeps word `i` if bit `i` of `r` is set."""
    masks: Masks = (np.arange(2**words)[:, None] >> np.arange(words)) & 1 == 1
    return masks


def apportion(shares: Floats) -> Iterator[int]:
    """Sizes, one for each mask to draw, so that at any time size `k` has had about `shares[k]`.

    The whole text and the empty one come first. A size drops out when all its masks are taken.
    """
    words = len(shares) - 1
    yield from (words, 0)
    left = np.array([0, *(float(comb(words, size)) for size in range(1, words)), 0])
    taken = np.zeros(words + 1)
    while (owed := np.where(taken < left, shares / (taken + 0.5), 0)).any():
        size = int(owed.argmax())
        taken[size] += 1
        yield size


def distinct_masks(counts: NDArray[np.intp], random: np.random.Generator) -> Masks:
    """`counts[k]` different masks that keep `k` words, all in random order."""
    words = len(counts) - 1
    masks = [
        mask
        for size, count in enumerate(counts.tolist())
        for mask in islice(_shuffled(words, size, random, most=count), count)
    ]
    return random.permutation(np.array(masks))


def _shuffled(words: int, size: int, random: np.random.Generator, *, most: int) -> Iterator[Masks]:
    if comb(words, size) <= 2 * most:
        kept = np.array(list(combinations(range(words), size)), dtype=int)
        listed = np.zeros((len(kept), words), dtype=bool)
        np.put_along_axis(listed, kept, True, axis=1)
        yield from random.permutation(listed)
        return
    seen = set()
    while True:
        for mask in random.permuted(np.tile(np.arange(words) < size, (most, 1)), axis=1):
            if mask.tobytes() not in seen:
                seen.add(mask.tobytes())
                yield mask


def spread(words: int, count: int, random: np.random.Generator) -> Masks:
    """About `count` masks, as many of each size and each with its opposite; or all there are."""
    if 2**words <= count:
        return every_mask(words)
    sizes = np.arange(words + 1).repeat(-(-count // (2 * words)))
    masks = random.permuted(np.arange(words) < sizes[:, None], axis=1)
    return np.concatenate([masks, ~masks])


def size_weights(masks: Masks, mass: Floats) -> Floats:
    """`mass[k]`, divided among the masks that keep `k` words."""
    sizes = masks.sum(axis=1)
    weights: Floats = mass[sizes] / np.bincount(sizes)[sizes]
    return weights
