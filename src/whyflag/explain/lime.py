"""LIME: a ridge regression on masked texts, in which those near the original count most."""

from math import comb
from typing import Any

import numpy as np

from whyflag.errors import InputError
from whyflag.explain.coalitions import size_weights
from whyflag.explain.masked import Game
from whyflag.explain.masking import Job, MaskingEngine, Masks
from whyflag.explain.sampled import SampledExplainer
from whyflag.explain.words import spaced_spans
from whyflag.models.classifier import Floats

KERNEL_WIDTH = 0.25
RIDGE = 1.0
# Up to this many words are chosen one by one; more are chosen by the size of their weights.
MOST_CHOSEN_FORWARD = 6


class Lime(SampledExplainer):
    """Estimates the weights that Ribeiro et al.'s sampling tends to.

    With `features`, only that many words get a weight.
    """

    method = "lime"

    def __init__(
        self, engine: MaskingEngine, *, features: int | None = None, **options: Any
    ) -> None:
        super().__init__(engine, **options)
        if features is not None and features < 1:
            raise InputError(f"LIME cannot choose {features} features; give 1 or more")
        self.features = features

    def _usual_passes(self, words: int) -> float:
        """The original draws with replacement, so it repeats itself on a short post."""
        masks = np.array([float(comb(words, size)) for size in range(words)])
        return float(masks @ -np.expm1(-self.samples / words / masks))

    def _attribute(self, game: Game) -> Job[Floats]:
        words = len(game.post)
        near = closeness(np.arange(words + 1) / words)
        (masks, values), missed = yield from self._sample(game, near**0.75)
        # The original draws the number of masked words evenly, and adds the whole text once.
        mass = np.append(near[:-1] * (self.samples - 1) / words, 1)
        correction = Regression(*missed, size_weights(missed.masks, mass)).fit(None)
        corrected = values + masks @ correction
        return Regression(masks, corrected, size_weights(masks, mass)).fit(self.features)


class HateXplainLime(Lime):
    """LIME as Mathew et al. ran it: the lime package's own draws, and no negative weights."""

    method = "lime-hatexplain"
    default_samples = 100
    words_of = staticmethod(spaced_spans)

    def __init__(self, engine: MaskingEngine, *, seed: int = 0, **options: Any) -> None:
        """`seed` counts from the published one."""
        super().__init__(engine, seed=seed, **{"features": 6, "mask": "UNKWORDZ", **options})

    def _attribute(self, game: Game) -> Job[Floats]:
        words = len(game.post)
        random = np.random.RandomState((333 + self.seed) % 2**32)
        masks = np.ones((self.samples, words), dtype=bool)
        for row, masked in enumerate(random.randint(1, words + 1, self.samples - 1), start=1):
            masks[row, random.choice(words, masked, replace=False)] = False
        values = yield from game.values(masks)
        return Regression(masks, values, closeness(masks.mean(axis=1))).fit(self.features).clip(0)


def closeness(kept_share: Floats) -> Floats:
    """A kernel on the cosine distance between a mask and the whole text."""
    weights: Floats = np.exp(-0.5 * ((1 - np.sqrt(kept_share)) / KERNEL_WIDTH) ** 2)
    return weights


class Regression:
    """Weighted least squares with an intercept. Every fit is solved from one Gram matrix."""

    def __init__(self, masks: Masks, values: Floats, weights: Floats) -> None:
        roots = np.sqrt(weights)
        inputs = (masks - np.average(masks, axis=0, weights=weights)) * roots[:, None]
        self._gram = inputs.T @ inputs
        self._moments = inputs.T @ ((values - np.average(values, weights=weights)) * roots)

    def fit(self, features: int | None) -> Floats:
        words = len(self._gram)
        if features is None or features >= words:
            chosen = list(range(words))
        elif features <= MOST_CHOSEN_FORWARD:
            chosen = []
            for _ in range(features):
                others = (word for word in range(words) if word not in chosen)
                chosen.append(max(others, key=lambda word: self._explained([*chosen, word])))
        else:
            loose = self._solve(list(range(words)), ridge=0.01)
            chosen = np.argsort(-abs(loose), kind="stable")[:features].tolist()
        coefficients = np.zeros(words)
        coefficients[chosen] = self._solve(chosen, ridge=RIDGE)
        return coefficients

    def _solve(self, chosen: list[int], *, ridge: float) -> Floats:
        gram = self._gram[np.ix_(chosen, chosen)] + ridge * np.eye(len(chosen))
        return np.linalg.solve(gram, self._moments[chosen]).astype(np.float64)

    def _explained(self, chosen: list[int]) -> float:
        return float(self._solve(chosen, ridge=1e-10) @ self._moments[chosen])
