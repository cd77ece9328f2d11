"""How LIME and Shapley values get their data: few and short texts are scored, many are inferred.

A model's time grows with the words that it reads, and short texts tell as much of a word as long
ones do. So short texts are drawn more often, and a `Surrogate` stands in for all the others.
"""

from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from whyflag.errors import InputError
from whyflag.explain.coalitions import apportion, distinct_masks, spread
from whyflag.explain.masked import Game, MaskingExplainer
from whyflag.explain.masking import Job, MaskingEngine, Masks
from whyflag.explain.surrogate import Surrogate
from whyflag.models.classifier import Floats

EFFORT = 0.4
# How steeply the draws favour short texts.
LEANING = 0.8
# What a pass costs apart from its words, counted in words.
PASS_OVERHEAD = 3
LEAST_SAMPLES = 64
LEAST_SAMPLES_A_WORD = 6
INFERRED_A_SAMPLE = 12
MOST_INFERRED = 30_000


class Data(NamedTuple):
    masks: Masks
    values: Floats


class SampledExplainer(MaskingExplainer):
    """Scores at most `samples` distinct texts.

    It stops sooner when it has read `effort` times the words that the usual sampling would.
    With `effort=1` it scores them all.
    """

    default_samples = 1000
    least_samples = 2

    def __init__(self, engine: MaskingEngine, *, effort: float = EFFORT, **options: Any) -> None:
        super().__init__(engine, **options)
        if not 0 < effort <= 1:
            raise InputError(f"the effort is {effort}; give a number above 0 and at most 1")
        self.effort = effort

    def _passes(self, words: int) -> int:
        return int(min(self.samples, 2**words))

    def _usual_passes(self, words: int) -> float:
        """How many different texts the method's usual sampling would score."""
        return self.samples

    def _sample(self, game: Game, wanted: Floats) -> Job[tuple[Data, Data]]:
        """Inferred values for masks of every size, and what they miss on the scored masks.

        `wanted[k]` says how much the masks that keep `k` words matter to the method.
        """
        words, random = len(game.post), self._random(game)
        shares = wanted / (np.arange(words + 1) / words + 0.12) ** LEANING
        sizes = np.fromiter(islice(apportion(shares), self.samples), dtype=np.intp)
        if self.effort < 1:
            allowed = self.effort * self._usual_passes(words) * (words / 2 + PASS_OVERHEAD)
            afforded = int((sizes + PASS_OVERHEAD).cumsum().searchsorted(allowed))
            sizes = sizes[: max(afforded, LEAST_SAMPLES, LEAST_SAMPLES_A_WORD * words)]
        masks = distinct_masks(np.bincount(sizes), random)
        values = yield from game.values(masks)
        if len(masks) == 2**words:
            return Data(masks, values), Data(masks, np.zeros(len(masks)))
        surrogate = Surrogate(masks, values, probabilities=game.scale == "probability")
        many = spread(words, min(INFERRED_A_SAMPLE * max(self.samples, 300), MOST_INFERRED), random)
        return Data(many, surrogate.at(many)), Data(masks, values - surrogate.at(masks))
