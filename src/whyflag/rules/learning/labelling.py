"""Chooses the post whose label would teach most, for a person who is labelling from nothing."""

from typing import Literal, NamedTuple

import numpy as np

from whyflag.rules.index import Mask
from whyflag.rules.learning.occurrences import Floats
from whyflag.rules.learning.subgraphs import Subgraphs
from whyflag.rules.matcher import Matches

Why = Literal["checks a rule", "like harmful posts", "model's guess", "new words"]
# Harmful posts are the scarce ones, so most turns look for them.
_TURNS: tuple[Why, ...] = ("like harmful posts", "checks a rule", "model's guess", "new words")
# A rule with this many labelled posts is known well enough.
_CHECKS_PER_RULE = 12
# As if each word had been seen in this many posts with the usual share of harmful ones.
_SMOOTHING = 2


class NextPost(NamedTuple):
    post: int
    why: Why


class Picker:
    """Takes four questions in turn, and passes over one that has no answer yet.

    Which post, flagged by no rule, has the words of posts labelled harmful? Which would test the
    rule that has been checked least? Which does a model find most harmful? Which has the commonest
    words that no labelled post has?
    """

    def __init__(self, subgraphs: Subgraphs) -> None:
        words = subgraphs.words
        wanted = (subgraphs.size == 1) & (subgraphs.count(words.content & ~words.is_form) == 1)
        self._words = subgraphs.found.where(wanted[subgraphs.found.items])
        self._posts = len(subgraphs.index)
        self._frequency = self._per_word(np.ones(self._posts))
        self._damping = np.sqrt(1 + self._per_post(np.ones(len(self._frequency))))

    def pick(
        self,
        matches: Matches,
        harmful: Mask,
        harmless: Mask,
        *,
        among: Mask,
        guesses: Floats | None = None,
        turn: int = 0,
    ) -> NextPost | None:
        """The best of the posts `among`. `guesses` are a model's chances that posts are harmful."""
        if not among.any():
            return None
        known, flagged = harmful | harmless, matches.flags.any(axis=1)
        for step in range(len(_TURNS)):
            why = _TURNS[(turn + step) % len(_TURNS)]
            if why == "checks a rule":
                worth = _unchecked(matches.flags, known)
            elif why == "like harmful posts":
                worth = self._likeness(harmful, known) * ~flagged
            elif why == "model's guess":
                worth = np.zeros(self._posts) if guesses is None else (guesses - 0.5) * ~flagged
            else:
                worth = self._novelty(known)
            if (worth := worth * among).max() > 0:
                return NextPost(int(worth.argmax()), why)
        return NextPost(int(among.argmax()), "new words")

    def _likeness(self, harmful: Mask, known: Mask) -> Floats:
        """How much a post's words lean to the harmful posts so far. Rare words say more."""
        usual = (harmful.sum() + 1) / (known.sum() + 2)
        share = (self._per_word(harmful) + _SMOOTHING * usual) / (
            self._per_word(known) + _SMOOTHING
        )
        rarity = np.log(self._posts / np.maximum(self._frequency, 1))
        return np.asarray(self._per_post((share - usual) * rarity) / self._damping)

    def _novelty(self, known: Mask) -> Floats:
        unseen = self._per_word(known) == 0
        return np.asarray(self._per_post(np.log1p(self._frequency) * unseen) / self._damping**2)

    def _per_word(self, by_post: Floats | Mask) -> Floats:
        return np.bincount(self._words.items, by_post[self._words.posts]).astype(np.float64)

    def _per_post(self, by_word: Floats) -> Floats:
        sums = np.bincount(self._words.posts, by_word[self._words.items], self._posts)
        return sums.astype(np.float64)


def _unchecked(flags: Mask, known: Mask) -> Floats:
    wanting = np.maximum(_CHECKS_PER_RULE - flags[known].sum(axis=0), 0)
    worth = np.zeros(len(known))
    for place in np.argsort(wanting):
        worth[flags[:, place]] = wanting[place]
    return worth
