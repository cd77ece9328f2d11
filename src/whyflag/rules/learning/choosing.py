"""Chooses one class's rules, and the bar that they must clear.

Rules do better on the posts that they were learned from than on new ones, so a bar is judged by
cross-validation.
"""

import logging
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from whyflag.rules.index import Mask
from whyflag.rules.learning.drafts import Draft, Drafter
from whyflag.rules.learning.greedy import Stakes
from whyflag.rules.learning.settings import Settings

logger = logging.getLogger(__name__)

_FOLDS = 3
_F1_ROUNDS = 3
# The bars to try, as shares of the precision wanted. They are not bisected: under a high bar only
# small and lucky rules are left, so precision on new posts falls again.
_BARS = (0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1)
_CAUTION_FOR_PRECISION = 0.5


class Chosen(NamedTuple):
    """Drafts in the order of choosing, and the posts that they catch, weighed or not."""

    drafts: list[Draft]
    caught: Mask


class Chooser:
    """Chooses at most `room` drafts."""

    def __init__(self, drafter: Drafter, stakes: Stakes, room: int, settings: Settings) -> None:
        self._drafter, self._stakes, self._room, self._settings = drafter, stakes, room, settings
        self._folds = np.random.default_rng(settings.seed).permutation(len(stakes.weights)) % _FOLDS

    def for_f1(self) -> Chosen:
        """The right bar is half the best F1, so each round's F1 sets the next round's bar."""
        stakes = replace(self._stakes, bar=self._drafter.best_f1(self._stakes) / 2)
        positives, _ = stakes.weigh(stakes.positive)
        for _ in range(_F1_ROUNDS):
            right, total = self._held_out(stakes)
            stakes = replace(stakes, bar=max(stakes.bar, right / (total + positives or 1)))
        return self._greedy(stakes)[-1]

    def for_precision(self, precision: float, label: str) -> Chosen:
        """With the lowest bar that gives this precision, on new posts and on the training posts."""
        stakes = replace(self._stakes, caution=self._stakes.caution + _CAUTION_FOR_PRECISION)
        for share in _BARS:
            stakes = replace(stakes, bar=share * precision)
            right, total = self._held_out(stakes)
            if right >= precision * total:
                break
        else:
            logger.warning(
                f"Rules for {label!r} reach a precision of only {right / total:.3f} "
                "in cross-validation; expect that on new posts"
            )

        def is_precise(chosen: Chosen) -> bool:
            right, total = stakes.weigh(chosen.caught)
            return right >= precision * total

        return next(filter(is_precise, reversed(self._greedy(stakes))))

    def _held_out(self, stakes: Stakes) -> tuple[float, float]:
        """The weight of the right posts and of all posts caught by rules that never saw them."""
        caught = np.zeros(len(self._folds), np.bool_)
        for fold in range(_FOLDS):
            unseen = self._folds == fold
            caught |= self._greedy(stakes.within(~unseen))[-1].caught & unseen
        return stakes.weigh(caught)

    def _greedy(self, stakes: Stakes) -> list[Chosen]:
        """The set as it stands after each draft, starting with the empty one."""
        stakes = replace(stakes, bar=max(stakes.bar, self._settings.floor))
        steps = [Chosen([], np.zeros(len(stakes.weights), np.bool_))]
        while len(steps) <= self._room:
            drafts, caught = steps[-1]
            left = stakes.within(~caught)
            if not (best := self._drafter.best(left)):
                break
            draft = self._drafter.widened(best, left)
            steps.append(Chosen([*drafts, draft], caught | self._drafter.posts(draft)))
        return steps
