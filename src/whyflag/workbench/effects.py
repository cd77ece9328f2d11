"""What a rule that is not yet saved would change."""

from dataclasses import dataclass
from typing import NamedTuple

from whyflag.decision import NORMAL
from whyflag.rules.index import Mask
from whyflag.rules.rule import Rule
from whyflag.rules.scoreboard import Outcome, with_rule
from whyflag.workbench.cards import Card, cards, first
from whyflag.workbench.figures import Row, rule_rows, set_rows
from whyflag.workbench.workspace import State, Workspace


class Group(NamedTuple):
    """Some of the posts that an edit moves. `is_good` is None for posts without a label."""

    title: str
    is_good: bool | None
    size: int
    cards: list[Card]


@dataclass(frozen=True)
class Effect:
    fired: int
    rule: list[Row]
    # For each class that the edit bears on, the set's rows after it and before.
    classes: dict[str, list[tuple[Row, Row]]]
    gained: list[Group]
    lost: list[Group]


def effect_of(
    space: Workspace, state: State, rule: Rule, *, replacing: str | None, shown: int
) -> Effect:
    """With up to `shown` posts of each kind."""
    before, truth = state.outcome, state.truth
    after = space.board.outcome(with_rule(state.rules, rule, replacing=replacing))
    found = after.found(rule.name)
    gained, lost = after.changes_from(before)

    def groups(moved: Mask, outcome: Outcome, titles: tuple[str, str], good: bool) -> list[Group]:
        right = moved & False
        for label in state.classes:
            right |= moved & outcome.gives(label) & truth.has(label)
        kinds = (
            (titles[0], good, right),
            (titles[1], not good, moved & truth.known & ~right),
            ("without a label", None, moved & ~truth.known),
        )
        made = [
            Group(title, is_good, count, cards(space, state, first(posts, shown), outcome=outcome))
            for title, is_good, posts in kinds
            if (count := int(posts.sum()))
        ]
        # The harm first: it is what the next edit is about.
        return sorted(made, key=lambda group: group.is_good is not False)

    touched = [
        label
        for label in state.classes
        if truth.has(label).any()
        and (
            label.lower() == rule.label.lower() or (before.gives(label) != after.gives(label)).any()
        )
    ]
    return Effect(
        int(found.fired.sum()),
        rule_rows(space, state, found) if rule.label != NORMAL and touched else [],
        {
            label: list(
                zip(*(set_rows(space, state, each, label) for each in (after, before)), strict=True)
            )
            for label in touched
        },
        groups(gained, after, ("rightly", "wrongly"), True),
        groups(lost, before, ("that were right", "that were wrong"), False),
    )
