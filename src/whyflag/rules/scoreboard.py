"""Scores one version of a rule set after another on the same posts, matching only what changed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from whyflag.decision import NORMAL
from whyflag.rules.index import GraphIndex, Ints, Mask
from whyflag.rules.matcher import Matches, RuleMatches, match_rule
from whyflag.rules.pattern import Condition
from whyflag.rules.rule import Rule, RuleSet
from whyflag.rules.stats import Score, score

Kind = Literal["right", "wrong", "missed"]
_RULES_REMEMBERED = 512


class Truth:
    """Each post's true label, or None. Labels are compared without case."""

    def __init__(self, labels: Sequence[str | None]) -> None:
        self.labels = labels
        self._names = {name: code for code, name in enumerate(dict.fromkeys(labels))}
        self._codes = np.fromiter(map(self._names.__getitem__, labels), np.intp, len(labels))
        self.known: Mask = self._codes != self._names.get(None, -1)

    def has(self, label: str) -> Mask:
        codes = [code for name, code in self._names.items() if name and _same(name, label)]
        return np.isin(self._codes, codes)

    def within(self, posts: Mask) -> list[str | None]:
        """The labels, with None for all other posts: what a learner may see."""
        return [
            label if seen else None for label, seen in zip(self.labels, posts.tolist(), strict=True)
        ]

    def score(self, label: str, fired: Mask, posts: Mask) -> Score:
        """On those of `posts` that have a label."""
        return score(label, fired & posts & self.known, self.has(label) & posts)

    def sort(self, label: str, fired: Mask) -> dict[Kind, Mask]:
        """True positives, false positives and misses."""
        positive = self.has(label)
        return {
            "right": fired & positive,
            "wrong": fired & self.known & ~positive,
            "missed": ~fired & positive,
        }


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a rule set makes of every post."""

    rules: RuleSet
    matches: Matches

    @cached_property
    def deciding(self) -> Ints:
        """For each post, the place of the rule that gives its label, or -1."""
        deciding = np.full(len(self.matches.index), -1, np.intp)
        for place in reversed(range(len(self.rules.rules))):
            deciding[self.matches.flags[:, place]] = place
        return deciding

    def label(self, post: int) -> str:
        place = self.deciding[post]
        return NORMAL if place < 0 else self.rules.rules[place].label

    def gives(self, label: str) -> Mask:
        same = [_same(rule.label, label) for rule in self.rules.rules]
        return np.array([*same, label == NORMAL])[self.deciding]

    def found(self, name: str) -> RuleMatches:
        return self.matches.by_rule[self.rules.place(name)]

    def firing(self, post: int) -> list[Rule]:
        """Every rule that fires on a post, `allow` rules included."""
        return [self.rules.rules[place] for place in np.flatnonzero(self.matches.matrix[post])]

    @cached_property
    def shown(self) -> Mask:
        """Whether each node of the index is shown by a `flag` rule that stands, and not allowed."""
        index = self.matches.index
        shown = np.zeros(len(index.post_of), np.bool_)
        for place, found in enumerate(self.matches.by_rule):
            nodes = found.nodes()
            shown[nodes[self.matches.flags[index.post_of[nodes], place]]] = True
        return shown & ~self.matches.allowed[1]

    def changes_from(self, before: "Outcome") -> tuple[Mask, Mask]:
        """The posts gained and the posts lost. A post that changes class counts as gained."""
        gained = np.zeros(len(self.deciding), np.bool_)
        for label in {rule.label for rule in self.rules.rules if rule.action == "flag"}:
            gained |= self.gives(label) & ~before.gives(label)
        return gained, self.gives(NORMAL) & ~before.gives(NORMAL)


class Scoreboard:
    """Matches rule sets on an index, and remembers what each rule's patterns found."""

    def __init__(self, index: GraphIndex) -> None:
        self.index = index
        self._remembered = lru_cache(_RULES_REMEMBERED)(self._match)

    def outcome(self, rules: RuleSet) -> Outcome:
        by_rule = (self.match(rule, case_sensitive=rules.case_sensitive) for rule in rules.rules)
        return Outcome(rules, Matches(self.index, tuple(by_rule)))

    def match(self, rule: Rule, *, case_sensitive: bool = False) -> RuleMatches:
        found = self._remembered(rule.name, rule.match, rule.unless, case_sensitive)
        return replace(found, rule=rule)

    def _match(
        self, name: str, match: tuple[Condition, ...], unless: tuple[Condition, ...], cased: bool
    ) -> RuleMatches:
        rule = Rule(name=name, label=NORMAL, match=match, unless=unless)
        return match_rule(rule, self.index, case_sensitive=cased)


def with_rule(rules: RuleSet, rule: Rule, *, replacing: str | None = None) -> RuleSet:
    """The set with a rule at its end, or in the place of the one called `replacing`."""
    place = len(rules.rules) if replacing is None else rules.place(replacing)
    return replace(rules, rules=(*rules.rules[:place], rule, *rules.rules[place + 1 :]))


def _same(label: str, other: str) -> bool:
    return label.lower() == other.lower()
