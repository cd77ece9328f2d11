"""Shapley values: each word's mean contribution over all orders in which words could be added."""

import numpy as np

from whyflag.explain.coalitions import every_mask, size_weights
from whyflag.explain.masked import Game
from whyflag.explain.masking import Job, Masks
from whyflag.explain.sampled import SampledExplainer
from whyflag.models.classifier import Floats


class Shapley(SampledExplainer):
    """Exact when `samples` cover every subset of the words, and else estimated.

    Either way the scores add up to the whole text's value less that with every word masked.
    """

    method = "shapley"

    def _attribute(self, game: Game) -> Job[Floats]:
        words = len(game.post)
        if 2**words <= self.samples:
            masks = every_mask(words)
            return kernel_shap(masks, (yield from game.values(masks)))
        inferred, missed = yield from self._sample(game, np.ones(words + 1))
        # Shapley values add up over games.
        return kernel_shap(*inferred) + kernel_shap(*missed)


def kernel_shap(masks: Masks, values: Floats) -> Floats:
    """Lundberg and Lee's regression, exact on all masks. It needs the full one and the empty."""
    words, sizes = masks.shape[1], masks.sum(axis=1)
    total = values[sizes == words][0] - values[sizes == 0][0]
    size = np.arange(words + 1)
    weights = size_weights(masks, 1 / np.maximum(size * (words - size), 1))
    # Each size has a mean of its own, which says nothing of any one word.
    table = np.column_stack([masks, values])
    for each in np.unique(sizes):
        table[sizes == each] -= table[sizes == each].mean(axis=0)
    moments = (table[:, :-1].T * weights) @ table
    found = np.linalg.lstsq(moments[:, :-1], moments[:, -1], rcond=1e-10)[0]
    shapley: Floats = found - found.mean() + total / words
    return shapley
