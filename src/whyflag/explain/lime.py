"""LIME: a ridge regression on masked texts, in which those near the original count most."""

from collections.abc import Callable
from typing import Any

import numpy as np

from whyflag.errors import InputError
from whyflag.explain.coalitions import Strata, every_mask, pilot_size
from whyflag.explain.interactions import NEGLIGIBLE, Interactions
from whyflag.explain.masked import Game, MaskingExplainer
from whyflag.explain.masking import Job, MaskingEngine, Masks
from whyflag.models.classifier import Floats

KERNEL_WIDTH = 0.25
RIDGE = 1.0
# Up to this many words are chosen one by one; more are chosen by the size of their weights.
MOST_CHOSEN_FORWARD = 6
# The final fit is on this many masks for each sample. Their values are inferred, not scored.
IMPUTED = 12
MOST_IMPUTED = 30_000


class Lime(MaskingExplainer):
    """Fits what Ribeiro et al.'s sampling tends to, from distinct masks that are spread evenly.

    With `stop_early`, it scores only as many as match the precision of `samples` of theirs.
    With `features`, only that many words get a weight.
    """

    method = "lime"
    default_samples = 1000
    least_samples = 2

    def __init__(
        self,
        engine: MaskingEngine,
        *,
        features: int | None = None,
        stop_early: bool = True,
        **options: Any,
    ) -> None:
        super().__init__(engine, **options)
        if features is not None and features < 1:
            raise InputError(f"LIME cannot choose {features} features; give 1 or more")
        self.features, self.stop_early = features, stop_early

    def _passes(self, words: int) -> int:
        return int(min(self.samples, 2**words))

    def _attribute(self, game: Game) -> Job[Floats]:
        words, random = len(game.post), self._random(game)
        # The original draws the number of masked words evenly, and adds the whole text once.
        mass = closeness(np.arange(words + 1) / words) * (self.samples - 1) / words
        mass[-1] = 1
        strata = Strata(words, mass, random)
        first = pilot_size(words, self.samples) if self.stop_early else self.samples
        values = yield from game.values(strata.extend(first))
        if first < self.samples and len(values) < 2**words:
            more = strata.extend(self._needed(strata, values, mass))
            values = np.concatenate([values, (yield from game.values(more))])
        regression = Regression(strata.masks, values, strata.weights(mass))
        if len(values) == 2**words or len(values) < 3 * words:
            return regression.fit(self.features)
        masks, weights = _spread(mass, min(IMPUTED * self.samples, MOST_IMPUTED), random)
        linear = regression.linear()
        rest = Interactions(strata.masks, values - linear(strata.masks), regression.fit(None))
        return Regression(masks, linear(masks) + rest.at(masks), weights).fit(self.features)

    def _needed(self, strata: Strata, values: Floats, mass: Floats) -> int:
        """How many masks are as precise as `samples` of the original's, which may repeat."""
        weights, sizes = strata.weights(mass), strata.masks.sum(axis=1)
        regression = Regression(strata.masks, values, weights)
        misses = values - regression.linear()(strata.masks)
        left = Interactions(strata.masks, misses, regression.fit(None)).unforeseen()
        theirs = (weights * closeness(sizes / (len(mass) - 1))) @ misses**2
        ours = (weights**2 * strata.unseen()) @ left**2
        return min(self.samples, int(len(values) * ours / max(theirs, NEGLIGIBLE)))


class HateXplainLime(Lime):
    """LIME as Mathew et al. ran it: the lime package's own draws, and no negative weights."""

    method = "lime-hatexplain"
    default_samples = 100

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


def _spread(mass: Floats, count: int, random: np.random.Generator) -> tuple[Masks, Floats]:
    """About `count` masks, with weights that give each size its `mass`."""
    words = len(mass) - 1
    if 2**words <= count:
        masks = every_mask(words)
    else:
        sizes = np.arange(words + 1).repeat(np.ceil(count * mass / mass.sum()).astype(int))
        masks = random.permuted(np.arange(words) < sizes[:, None], axis=1)
    sizes = masks.sum(axis=1)
    return masks, (mass / np.bincount(sizes))[sizes]


class Regression:
    """Weighted least squares with an intercept. Every fit is solved from one Gram matrix."""

    def __init__(self, masks: Masks, values: Floats, weights: Floats) -> None:
        roots = np.sqrt(weights)
        self._mean_mask = np.average(masks, axis=0, weights=weights)
        self._mean_value = np.average(values, weights=weights)
        inputs = (masks - self._mean_mask) * roots[:, None]
        self._gram = inputs.T @ inputs
        self._moments = inputs.T @ ((values - self._mean_value) * roots)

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

    def linear(self) -> Callable[[Masks], Floats]:
        """The best straight fit on all words, without shrinkage."""
        slopes = self._solve(list(range(len(self._gram))), ridge=1e-10)
        return lambda masks: self._mean_value + (masks - self._mean_mask) @ slopes

    def _solve(self, chosen: list[int], *, ridge: float) -> Floats:
        gram = self._gram[np.ix_(chosen, chosen)] + ridge * np.eye(len(chosen))
        return np.linalg.solve(gram, self._moments[chosen]).astype(np.float64)

    def _explained(self, chosen: list[int]) -> float:
        return float(self._solve(chosen, ridge=1e-10) @ self._moments[chosen])
