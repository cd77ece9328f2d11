"""The rows of the tables of figures, for a rule or for the set."""

from typing import NamedTuple

import numpy as np

from whyflag.decision import NORMAL
from whyflag.rules.index import Mask
from whyflag.rules.matcher import RuleMatches
from whyflag.rules.scoreboard import Outcome
from whyflag.rules.stats import Score, score
from whyflag.workbench.workspace import State, Workspace


class Row(NamedTuple):
    part: str
    score: Score
    plausibility: float | None  # None where the posts have no rationale


def set_rows(space: Workspace, state: State, outcome: Outcome, label: str) -> list[Row]:
    given, positive = outcome.gives(label), state.truth.has(label)
    return [
        Row(
            part,
            state.truth.score(label, given, posts),
            space.plausibility.token_f1(outcome.shown, posts & positive),
        )
        for part, posts in space.parts.items()
    ]


def harmful_rows(space: Workspace, state: State) -> list[Row]:
    """Flagged or not, whatever the class."""
    flagged, known = ~state.outcome.gives(NORMAL), state.truth.known
    harmful = known & ~state.truth.has(NORMAL)
    return [
        Row(
            part,
            score("harmful", flagged & known & posts, harmful & posts),
            space.plausibility.token_f1(state.outcome.shown, posts & harmful),
        )
        for part, posts in space.parts.items()
    ]


def rule_rows(space: Workspace, state: State, found: RuleMatches) -> list[Row]:
    """A rule on its own. Its words are judged on the posts that it rightly catches."""
    label, shown = found.rule.label, words_of(space, found)
    caught = found.fired & state.truth.has(label)
    return [
        Row(
            part,
            state.truth.score(label, found.fired, posts),
            space.plausibility.token_f1(shown, posts & caught),
        )
        for part, posts in space.parts.items()
    ]


def words_of(space: Workspace, found: RuleMatches) -> Mask:
    shown = np.zeros(len(space.index.post_of), np.bool_)
    shown[found.nodes()] = True
    return shown
