"""Refines a wildcard into the words that fill it in the right posts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from whyflag.rules.errors import RuleError
from whyflag.rules.index import GraphIndex
from whyflag.rules.learning.occurrences import Occurrences
from whyflag.rules.learning.words import encode
from whyflag.rules.matcher import match_rule
from whyflag.rules.pattern import Condition, Label, Pattern, Reach, operands
from whyflag.rules.rule import Rule
from whyflag.rules.search import Search
from whyflag.rules.stats import Score


class Refinement(NamedTuple):
    """The narrowed rule, and every word that fills the wildcard, most often right first.

    `kept` are those now in the rule. If there are none, the rule is unchanged.
    """

    rule: Rule
    kept: tuple[str, ...]
    words: dict[str, Score]


def refine_wildcard(
    rule: Rule,
    variable: str,
    index: GraphIndex,
    labels: Sequence[str | None],
    *,
    precision: float = 0.9,
    support: int = 2,
    case_sensitive: bool = False,
) -> Refinement:
    """Keep the words with which the rule has this precision, in `support` posts or more.

    Posts whose label is None are ignored. Of several patterns with the variable, the first is used.
    """
    place = _place_of(variable, rule)
    condition = rule.match[place]
    known = np.array([each is not None for each in labels], np.bool_)
    positive = np.array([(each or "").lower() == rule.label.lower() for each in labels], np.bool_)
    fired = match_rule(rule, index, case_sensitive=case_sensitive).fired & known
    rows = Search(index, case_sensitive, among=fired).find(condition)
    nodes = rows[:, condition.variables.index(variable)]
    nodes = nodes[index.is_word[nodes]]

    fillers = [index.graphs[index.post_of[n]].node(index.token_of[n]).label for n in nodes]
    names, codes = encode(fillers, case_sensitive=case_sensitive)
    found = Occurrences.of(codes, index.post_of[nodes])
    _, right = found.totals(positive.astype(np.float64))
    _, total = found.totals(np.ones(len(index)))
    positives = int(positive.sum())
    words = {
        names[code]: Score(rule.label, int(total[code]), int(right[code]), positives)
        for code in np.lexsort((total, -right))
    }
    kept = tuple(w for w, s in words.items() if s.correct >= support and s.precision >= precision)
    return Refinement(fill_wildcard(rule, variable, Label.of(*kept)) if kept else rule, kept, words)


def fill_wildcard(rule: Rule, variable: str, label: Label) -> Rule:
    """The rule with these words, or this list, in the wildcard's place."""
    place = _place_of(variable, rule)
    narrowed = _filled(rule.match[place], variable, label)
    return replace(rule, match=(*rule.match[:place], narrowed, *rule.match[place + 1 :]))


def wildcards(rule: Rule) -> dict[str, int]:
    """The variables that can be refined, each with the place of its pattern in `rule.match`."""
    places: dict[str, int] = {}
    for place, condition in enumerate(rule.match):
        for node in (node for each in operands(condition) for node in each.nodes):
            if node.label.is_wildcard and condition.variables.count(node.variable) == 1:
                places.setdefault(node.variable, place)
    return places


def _place_of(variable: str, rule: Rule) -> int:
    places = wildcards(rule)
    if variable not in places:
        fix = f"choose from: {', '.join(places)}" if places else "write .* for one of its words"
        raise RuleError(f"rule {rule.name!r} has no one wildcard called {variable!r}; {fix}")
    return places[variable]


def _filled(condition: Condition, variable: str, label: Label) -> Condition:
    def fill(node: Pattern) -> Pattern:
        branches = tuple(
            replace(each, target=fill(each.target)) if isinstance(each.target, Pattern) else each
            for each in node.branches
        )
        own = label if node.variable == variable else node.label
        return replace(node, label=own, branches=branches)

    if isinstance(condition, Reach):
        return replace(condition, source=fill(condition.source), target=fill(condition.target))
    return fill(condition)
