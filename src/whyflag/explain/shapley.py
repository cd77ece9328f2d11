"""Shapley values: each word's mean contribution over all orders in which words could be added."""

from math import comb
from typing import Any

import numpy as np

from whyflag.explain.coalitions import Strata, every_mask, pilot_size
from whyflag.explain.interactions import NEGLIGIBLE, Interactions
from whyflag.explain.masked import Game, MaskingExplainer
from whyflag.explain.masking import Job, MaskingEngine, Masks
from whyflag.models.classifier import Floats


class Shapley(MaskingExplainer):
    """Exact when `samples` cover every subset of words, and else estimated from masks in pairs.

    The scores always add up to the whole text's value less that with every word masked.
    With `stop_early`, it scores only as many texts as match plain Kernel SHAP with `samples`.
    """

    method = "shapley"
    default_samples = 1000
    least_samples = 4

    def __init__(self, engine: MaskingEngine, *, stop_early: bool = True, **options: Any) -> None:
        super().__init__(engine, **options)
        self.stop_early = stop_early

    def _passes(self, words: int) -> int:
        return int(min(self.samples, 2**words))

    def _attribute(self, game: Game) -> Job[Floats]:
        words = len(game.post)
        if 2**words <= self.samples:
            return exact_values((yield from game.values(every_mask(words))))
        sizes = np.arange(words // 2 + 1)
        shares = np.where(2 * sizes == words, 0.5, 1.0) * (sizes > 0)
        kernel = shares / np.maximum(sizes * (words - sizes), 1)
        strata, pairs = (
            Strata(words, shares, self._random(game), paired=True),
            self.samples // 2 - 1,
        )
        first = pilot_size(words, pairs) if self.stop_early else pairs
        whole = np.ones((1, words), dtype=bool)
        halves = yield from _half_differences(game, np.concatenate([whole, strata.extend(first)]))
        fit = _KernelFit(strata, kernel, halves)
        if first < pairs and len(more := strata.extend(fit.needed(pairs))):
            halves = np.concatenate([halves, (yield from _half_differences(game, more))])
            fit = _KernelFit(strata, kernel, halves)
        return fit.values()


def _half_differences(game: Game, masks: Masks) -> Job[Floats]:
    """Half of each mask's value less its opposite's. Shapley values depend on nothing else."""
    values = yield from game.values(np.concatenate([masks, ~masks]))
    return (values[: len(masks)] - values[len(masks) :]) / 2


class _KernelFit:
    """Kernel SHAP's regression, and a model of what it misses. `halves[0]` is the whole text's."""

    def __init__(self, strata: Strata, kernel: Floats, halves: Floats) -> None:
        self._strata, self._weights = strata, strata.weights(kernel)
        self._masks = np.concatenate([np.ones_like(strata.masks[:1]), strata.masks])
        self._plain = self._regress(halves)
        self._misses = halves - (self._masks - 0.5) @ self._plain
        self._rest = Interactions(self._masks, self._misses, self._plain, odd=True)

    def values(self) -> Floats:
        left = self._misses - self._rest.at(self._masks)
        return self._plain + self._rest.shapley_values() + self._regress(left)

    def needed(self, pairs: int) -> int:
        """How many pairs make `values` as precise as the regression alone would be with `pairs`."""
        sizes, words = self._strata.masks.sum(axis=1), self._masks.shape[1]
        sway = self._weights**2 * sizes * (words - sizes) * self._strata.unseen()
        ours, theirs = sway @ self._rest.unforeseen()[1:] ** 2, sway @ self._misses[1:] ** 2
        return min(pairs, int(pairs * ours / max(theirs, NEGLIGIBLE)))

    def _regress(self, halves: Floats) -> Floats:
        """Weighted least squares, bound to add up to the whole text's difference."""
        masks, total, roots = self._masks[1:], 2 * halves[0], np.sqrt(self._weights)
        kept = masks.mean(axis=1)
        inputs, targets = masks - kept[:, None], halves[1:] - (kept - 0.5) * total
        found = np.linalg.lstsq(inputs * roots[:, None], targets * roots, rcond=1e-10)[0]
        values: Floats = found + total / masks.shape[1]
        return values


def exact_values(values: Floats) -> Floats:
    """From the value of each row of `every_mask`."""
    words = len(values).bit_length() - 1
    masks = every_mask(words)
    sizes = masks.sum(axis=1)
    # The chance that a word comes right after one given set of the others, by that set's size.
    chance = np.array([1 / (words * comb(words - 1, size)) for size in range(words)] + [0.0])
    shapley: Floats = (values * chance[sizes - 1]) @ masks - (values * chance[sizes]) @ ~masks
    return shapley
