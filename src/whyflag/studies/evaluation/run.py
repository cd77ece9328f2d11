"""A classifier's predictions on the cases, which every way of explaining it shares."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from whyflag.decision import NORMAL
from whyflag.detector import Detector
from whyflag.explain.explainers import explainer
from whyflag.explain.masking import MaskedText, MaskingEngine
from whyflag.metrics.arrays import Bools, Floats
from whyflag.studies.evaluation.cases import Cases
from whyflag.studies.evaluation.classes import ClassMatch
from whyflag.studies.evaluation.settings import Settings, System

logger = logging.getLogger(__name__)

TEXT, GRAPH = "text", "graph"
_POSTS_PER_REPORT = 256
# An explainer has no threshold of its own, so it keeps the words with this share of its top score.
_SHARE_OF_BEST = 0.5


class Attribution(NamedTuple):
    """A score for each word of a post, and the words that stand out by those scores."""

    scores: Floats
    own: Bools


class Run(ABC):
    """`gold`, `predicted` and `probabilities` are in the classes that are scored."""

    def __init__(
        self,
        detector: Detector,
        engine: MaskingEngine,
        cases: Cases,
        settings: Settings,
        *,
        match: ClassMatch,
        rows: Floats,
    ) -> None:
        """`rows` are the detector's probabilities for the cases."""
        self.detector, self.engine, self.cases, self.settings = detector, engine, cases, settings
        self.match = match
        self.notes: list[str] = []
        self.probabilities = match.scores(rows)
        self.gold = [match.corpus.get(post.label, NORMAL) for post in cases.posts]

        # A multi-label model may give a class that counts beside a likelier one that does not.
        counts = np.array([to != NORMAL for to in match.system.values()], dtype=bool)
        overlapping = not np.allclose(rows.sum(axis=1), 1, atol=1e-3)
        harm = 1 - (self.probabilities if overlapping else rows)[:, -1]
        candidates = rows[:, :-1] * (counts if overlapping else 1)
        best = np.column_stack([candidates, np.zeros(len(rows))]).argmax(axis=1)
        self.likeliest = [detector.labels[column] for column in best]
        flagged = zip(self.likeliest, harm >= detector.threshold, strict=True)
        self.given = [label if is_flagged else NORMAL for label, is_flagged in flagged]
        self.predicted = [match.system.get(label, NORMAL) for label in self.given]
        self.harmful = np.array([label != NORMAL for label in self.gold])
        self.flagged = np.array([label != NORMAL for label in self.predicted])

    @abstractmethod
    def method(self, system: System) -> str: ...

    @abstractmethod
    def chooses_words(self, system: System) -> bool:
        """Whether the system's decisions show words, so that no number need be forced on it."""

    @abstractmethod
    def fired(self, places: Sequence[int]) -> list[list[str]]:
        """The names of the rules that decide each of these posts."""

    def attribute(self, system: System, places: Sequence[int]) -> dict[int, Attribution]:
        """Explain each post's predicted class. A post too long for the method is left out."""
        method, cases = self.method(system), self.cases
        options = {"seed": self.settings.seed, "rule_words": system.rule_words, **system.options}
        explains = explainer(method, self.engine, **options)
        costs = {at: explains.cost(cases.texts[at], cases.words(at)) for at in places}
        within = [at for at in places if costs[at].characters <= explains.budget]
        if skipped := len(places) - len(within):
            self.notes.append(f"Posts too long for {method}, and so not explained: {skipped:,}.")
        # A model's own scores say what is harmful in a post, whether or not it is flagged.
        labels = self.likeliest if method == "model" else self.given
        found = {}
        for start in range(0, len(within), _POSTS_PER_REPORT):
            if start and method not in ("model", "rules"):
                logger.info(f"Explained {start:,} of {len(within):,} posts by {method}")
            some = within[start : start + _POSTS_PER_REPORT]
            explanations = explains.explain(
                [cases.texts[at] for at in some],
                labels=[labels[at] for at in some],
                words=[cases.words(at) for at in some],
            )
            for at, scores in zip(some, (each.scores for each in explanations), strict=True):
                own = (scores > 0) & (scores >= _SHARE_OF_BEST * scores.max(initial=0))
                found[at] = Attribution(scores, own)
        return found

    def own_words(self, system: System, found: Mapping[int, Attribution]) -> dict[int, Bools]:
        return {at: each.own for at, each in found.items()}

    def perturb(self, system: System, selections: Mapping[int, Bools]) -> dict[str, Floats]:
        """By the way of altering a post: the class probabilities of each post's `variants`."""

        def texts(at: int) -> list[str]:
            masked = MaskedText(self.cases.texts[at], self.cases.words(at))
            return list(masked.keeping(variants(selections[at])))

        rows = self.engine.predict_proba(text for at in selections for text in texts(at))
        return {TEXT: self._by_post(rows, len(selections))}

    def _by_post(self, rows: Floats, posts: int) -> Floats:
        return self.match.scores(rows).reshape(posts, -1, len(self.match.classes))


def variants(selections: Bools) -> Bools:
    """What is kept of a post: all but each selection, then each selection alone, then nothing."""
    return np.vstack([~selections, selections, np.zeros_like(selections[:1])])
