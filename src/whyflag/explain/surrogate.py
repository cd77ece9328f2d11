"""Infers a classifier's value for any mask of one post from the masks that were scored.

A trend comes first: a straight fit, in probability or in log odds, with the products of the
strongest words. A Gaussian process then fits what the trend misses. Its kernel, the product over
the words of 1 + θᵢxᵢyᵢ with x and y in ±1, holds every interaction and favours the strong words.
"""

from itertools import combinations, product

import numpy as np

from whyflag.explain.masking import Masks
from whyflag.models.classifier import Floats

# These were chosen on HateXplain's validation split, for the error against exact values.
STRONGEST_WORDS = 4
THETA_SUM = 1.8
NOISE = 0.1
# Log odds are taken of probabilities moved this far from 0 and 1. None leaves values as they are.
SOFTENINGS = (None, 0.05, 1e-9)
RIDGES = (1e-9, 0.5)
# Fitting costs the cube of the number of masks.
MOST_MASKS = 2000
MASKS_TOGETHER = 256


class Surrogate:
    def __init__(self, masks: Masks, values: Floats, *, probabilities: bool) -> None:
        masks, values = masks[:MOST_MASKS], values[:MOST_MASKS]
        self._groups: list[tuple[int, ...]] = []
        softenings = SOFTENINGS if probabilities else (None,)
        self._fit_trend(masks, values, softenings)
        slopes = self._trend[: masks.shape[1]]
        strength = abs(slopes - np.median(slopes))
        strongest = np.argsort(-strength, kind="stable")[:STRONGEST_WORDS].tolist()
        self._groups = [g for n in range(2, len(strongest) + 1) for g in combinations(strongest, n)]
        self._fit_trend(masks, values, softenings)

        theta = 0.05 + np.sqrt(strength / max(strength.max(), 1e-12))
        self._reach = np.arctanh((theta * THETA_SUM / theta.sum()).clip(max=0.7))
        self._signs = (2 * masks - 1).astype(np.float32)
        misses = _link(values, self._softening) - self._features(masks) @ self._trend
        gram = self._kernel(masks) + NOISE * np.eye(len(masks))
        self._weights = np.linalg.solve(gram, misses).astype(np.float32)

    def at(self, masks: Masks) -> Floats:
        parts = np.array_split(masks, len(masks) // MASKS_TOGETHER + 1)
        linked = [self._features(p) @ self._trend + self._kernel(p) @ self._weights for p in parts]
        return _unlink(np.concatenate(linked), self._softening)

    def _fit_trend(
        self, masks: Masks, values: Floats, softenings: tuple[float | None, ...]
    ) -> None:
        """Keep the link and the ridge that best foresee each value from all the others."""
        features, fits = self._features(masks), []
        left, singular, right = np.linalg.svd(features, full_matrices=False)
        for softening, ridge in product(softenings, RIDGES):
            linked, kept = _link(values, softening), singular**2 / (singular**2 + ridge)
            trend = right.T @ (singular / (singular**2 + ridge) * (linked @ left))
            unforeseen = (linked - features @ trend) / (1 - left**2 @ kept).clip(1e-12)
            error = np.abs(values - _unlink(linked - unforeseen, softening)).sum()
            fits.append((error, softening, trend))
        _, self._softening, self._trend = min(fits, key=lambda fit: fit[0])

    def _features(self, masks: Masks) -> Floats:
        share = masks.mean(axis=1)
        products = (masks[:, group].all(axis=1) for group in self._groups)
        # The constant is large, so that a ridge leaves it free.
        return np.column_stack(
            [masks, np.full(len(masks), 10), np.sqrt(share), share**2, *products]
        )

    def _kernel(self, masks: Masks) -> Floats:
        """Scaled so that a mask is 1 with itself. Single precision is enough, and twice as fast."""
        reach = self._reach.astype(np.float32)
        kernel: Floats = np.exp(np.where(masks, reach, -reach) @ self._signs.T - reach.sum())
        return kernel


def _link(values: Floats, softening: float | None) -> Floats:
    if softening is None:
        return values
    values = values.clip(0, 1)
    return np.log(values + softening) - np.log(1 - values + softening)


def _unlink(linked: Floats, softening: float | None) -> Floats:
    if softening is None:
        return linked
    return 0.5 + (0.5 + softening) * np.tanh(linked / 2)
