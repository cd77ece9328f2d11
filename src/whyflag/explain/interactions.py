"""A model of what a straight fit misses: how words act together.

That part is what makes sampled attributions noisy, so inferring it for the masks that were not
scored saves passes. The model is a Gaussian process whose kernel, the product of 1 + θᵢxᵢyᵢ over
the words with x and y in ±1, holds every interaction and expects most among the strongest words.
"""

from functools import cached_property

import numpy as np
from numpy.polynomial.legendre import leggauss

from whyflag.explain.masking import Masks
from whyflag.models.classifier import Floats

LARGEST_THETA = 0.5
# Keeps the kernel wide in a long post, where no two masks would else look alike.
MOST_THETA = 3.0
NOISE = 0.003
# Fitting costs the cube of the number of masks.
MOST_MASKS = 2500
MASKS_TOGETHER = 512
# A sum of squared misses below this is rounding.
NEGLIGIBLE = 1e-18


class Interactions:
    def __init__(
        self, masks: Masks, misses: Floats, attributions: Floats, *, odd: bool = False
    ) -> None:
        """With `odd`, a mask's opposite has the opposite value."""
        strength = np.sqrt(abs(attributions) / max(abs(attributions).max(), NEGLIGIBLE))
        theta = LARGEST_THETA * (0.05 + 0.95 * strength)
        self._theta = theta * min(1, MOST_THETA / theta.sum())
        self._signs, self._misses, self._odd = (
            2.0 * masks[:MOST_MASKS] - 1,
            misses[:MOST_MASKS],
            odd,
        )
        self._gram = self._kernel(masks[:MOST_MASKS]) + NOISE * np.eye(len(self._signs))

    def at(self, masks: Masks) -> Floats:
        starts = range(0, len(masks), MASKS_TOGETHER)
        parts = (self._kernel(masks[at : at + MASKS_TOGETHER]) @ self._weights for at in starts)
        return np.concatenate(list(parts))

    def unforeseen(self) -> Floats:
        """What would be left of each miss if the model had been fitted without it."""
        inverse = np.linalg.inv(self._gram)
        left: Floats = inverse @ self._misses / inverse.diagonal()
        return left

    def shapley_values(self) -> Floats:
        """Those of a product are integrals of polynomials, which quadrature gets exactly."""
        slopes = self._theta * self._signs
        values = np.zeros(len(self._theta))
        for node, weight in zip(*leggauss(min(len(values) // 2 + 1, 16)), strict=True):
            factors = 1 + node * slopes
            values += weight * (self._weights * factors.prod(axis=1)) @ (slopes / factors)
        scaled: Floats = values / (1 + self._theta).prod()
        return scaled

    @cached_property
    def _weights(self) -> Floats:
        return np.linalg.solve(self._gram, self._misses).astype(np.float64)

    def _kernel(self, masks: Masks) -> Floats:
        """Scaled so that a mask is 1 with itself."""
        reach = np.arctanh(self._theta)
        agreement = ((2.0 * masks - 1) * reach) @ self._signs.T
        kernel: Floats = np.exp(-reach.sum()) * (np.sinh if self._odd else np.exp)(agreement)
        return kernel
