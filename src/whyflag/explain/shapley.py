"""Shapley values: each word's mean contribution over all orders in which words could be added."""

from math import comb
from typing import Any

import numpy as np

from whyflag.explain.coalitions import Strata, every_mask, rounds
from whyflag.explain.masked import Game, MaskingExplainer
from whyflag.explain.masking import Job, MaskingEngine, Masks
from whyflag.models.classifier import Floats

TOLERANCE = 0.01


class Shapley(MaskingExplainer):
    method = "shapley"
    default_samples = 1000
    least_samples = 4

    def __init__(self, engine: MaskingEngine, *, tolerance: float = TOLERANCE, **options: Any) -> None:
        super().__init__(engine, **options)
        self.tolerance = tolerance

    def _passes(self, words: int) -> int:
        return int(min(self.samples, 2**words))

    def _attribute(self, game: Game) -> Job[Floats]:
        words = len(game.post)
        if 2**words <= self.samples:
            return exact_values((yield from game.values(every_mask(words))))
        whole, nothing = yield from game.values(np.array([[True], [False]]).repeat(words, axis=1))
        sizes = np.arange(words // 2 + 1)
        shares = np.where(2 * sizes == words, 0.5, 1.0) * (sizes > 0)
        mass = shares / np.maximum(sizes * (words - sizes), 1)
        strata = Strata(words, shares, self._random(game), paired=True)
        masks = strata.extend(self.samples // 2 - 1)
        kept, dropped = np.split((yield from game.values(np.concatenate([masks, ~masks]))), 2)
        inputs = masks - masks.mean(axis=1, keepdims=True)
        targets = (kept - dropped + whole - nothing) / 2 - masks.mean(axis=1) * (whole - nothing)
        roots = np.sqrt(strata.weights(mass))
        found = np.linalg.lstsq(inputs * roots[:, None], targets * roots, rcond=1e-10)[0]
        return found + (whole - nothing) / words


def exact_values(values: Floats) -> Floats:
    """From the value of each row of `every_mask`."""
    words = len(values).bit_length() - 1
    masks = every_mask(words)
    sizes = masks.sum(axis=1)
    # The chance that a word comes right after one given set of the others, by that set's size.
    chance = np.array([1 / (words * comb(words - 1, size)) for size in range(words)] + [0.0])
    shapley: Floats = (values * chance[sizes - 1]) @ masks - (values * chance[sizes]) @ ~masks
    return shapley
