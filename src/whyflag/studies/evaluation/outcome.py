"""One system's words on each post, and what altering the posts does to its predictions."""

from collections.abc import Mapping
from functools import cached_property
from math import ceil

import numpy as np

from whyflag.explain.methods import RULE_WORDS
from whyflag.metrics.arrays import Bools, Floats
from whyflag.metrics.faithfulness import AOPC_SHARES
from whyflag.metrics.plausibility import merged_spans, single_spans
from whyflag.studies.evaluation.run import Attribution, Run
from whyflag.studies.evaluation.settings import EQUAL, OWN, TOP_WORDS, Settings, System
from whyflag.studies.evaluation.words import top_words


class Outcome:
    def __init__(
        self, system: System, run: Run, attributions: Mapping[int, Attribution], settings: Settings
    ) -> None:
        self.system, self.run, self.settings = system, run, settings
        self.attributions = attributions
        self.equal = settings.convention == EQUAL
        self.method = run.method(system)
        self.words = system.words or (
            OWN if self.equal and run.chooses_words(system) else TOP_WORDS
        )
        if self.method == "rules":
            self.words = OWN  # a match is whole or nothing
        if isinstance(count := self.words, int):
            self.marked = {at: top_words(each.scores, count) for at, each in attributions.items()}
        else:
            self.marked = run.own_words(system, attributions)
        self.positives = [at for at in attributions if run.harmful[at]]
        self.shares = AOPC_SHARES if settings.aopc else ()

    @property
    def explanation_name(self) -> str:
        """How the words were chosen."""
        if self.method == "rules":
            which = self.system.rule_words
            return "rules" if which == "rule" else f"rules, {RULE_WORDS[which]}"
        return f"{self.method}, " + ("own words" if self.words == OWN else f"top {self.words}")

    def spans(self, at: int) -> list[tuple[int, int]]:
        one_by_one = not self.equal and self.words != OWN
        return (single_spans if one_by_one else merged_spans)(self.marked[at])

    @cached_property
    def perturbed(self) -> dict[str, Floats]:
        """As `Run.perturb` for the harmful posts: first the marked words, then each top share."""
        selections = {at: self._selections(at) for at in self.positives}
        return self.run.perturb(self.system, selections) if selections else {}

    def _selections(self, at: int) -> Bools:
        scores, marked = self.attributions[at].scores, self.marked[at]
        # Rules that do not fire rank no word above another.
        length = len(scores) if self.method != "rules" or marked.any() else 0
        tops = (top_words(scores, ceil(round(share * length, 9))) for share in self.shares)
        return np.array([marked, *tops])
