"""Suggests the next rules for a set that a person is writing."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from whyflag.decision import NORMAL
from whyflag.rules.index import Mask
from whyflag.rules.learning.drafts import Drafter
from whyflag.rules.learning.greedy import Stakes
from whyflag.rules.learning.learner import free_name
from whyflag.rules.learning.settings import Settings
from whyflag.rules.learning.subgraphs import Subgraphs
from whyflag.rules.learning.words import Rationale
from whyflag.rules.matcher import match_rules
from whyflag.rules.pattern import operands
from whyflag.rules.rule import Rule, RuleSet
from whyflag.rules.stats import Score, score


class Suggestion(NamedTuple):
    """`added` scores the posts that only this rule catches; `after`, the set with it at the end."""

    rule: Rule
    added: Score
    after: Score


def suggest_rules(
    subgraphs: Subgraphs,
    labels: Sequence[str | None],
    label: str,
    current: RuleSet | None = None,
    settings: Settings | None = None,
    *,
    rejected: Iterable[Rule] = (),
    rationales: Sequence[Rationale] | None = None,
    count: int = 10,
) -> list[Suggestion]:
    """Up to `count` rules for `label`, by the F1 that the set has with each, best first.

    Each is scored as if it alone were added, and all have the next free name. With a precision in
    `settings`, each has that precision on the posts that it adds. No suggestion rests on the words
    of a `rejected` rule's first pattern, though one may add a content word to them.
    """
    settings, current = settings or Settings(), current or RuleSet()
    known = np.array([each is not None for each in labels], np.bool_)
    positive = np.array([(each or "").lower() == label.lower() for each in labels], np.bool_)
    given = np.array([each.lower() for each in match_rules(current, subgraphs.index).labels()])
    caught, free = known & (given == label.lower()), known & (given == NORMAL)

    drafter = Drafter(subgraphs, positive, settings, rationales)
    drafter.forbid(_resting_on(subgraphs, rejected))
    stakes = Stakes(positive, known.astype(np.float64), 0.5, settings.caution, settings.node_cost)
    f1 = max(score(label, caught, positive).f1, drafter.best_f1(stakes))
    stakes = replace(stakes, bar=settings.precision or f1 / 2).within(free)

    name = free_name(label, current.rules)
    suggestions: list[Suggestion] = []
    while len(suggestions) < count and (draft := drafter.best(stakes)):
        posts = drafter.posts(draft) & free
        added = score(label, posts, positive)
        description = (
            f"Learned. Right on {added.correct:,} of the {added.fired:,} posts that it added."
        )
        rule = drafter.rule(draft, name=name, label=label, description=description)
        suggestions.append(Suggestion(rule, added, score(label, caught | posts, positive)))
        # Or the list would fill with narrower versions of its first rule.
        stakes = stakes.within(~posts)
    return sorted(suggestions, key=lambda each: -each.after.f1)


def _resting_on(subgraphs: Subgraphs, rules: Iterable[Rule]) -> Mask:
    """The subgraphs that hold a rule's content words and no others, however they are joined."""
    words = subgraphs.words
    sizes = subgraphs.count(words.content)
    resting = np.zeros(len(sizes), np.bool_)
    for rule in rules:
        nodes = (node for each in operands(rule.match[0]) for node in each.nodes)
        held = [
            words.among(node.label.all_words + node.form.all_words) & words.content
            for node in nodes
        ]
        size = sum(bool(each.any()) for each in held)
        resting |= (sizes == size) & (subgraphs.count(np.logical_or.reduce(held)) == size)
    return resting
