"""The posts that two versions of a rule set label differently."""

from typing import Any, Literal, NamedTuple

import numpy as np

from whyflag.decision import NORMAL
from whyflag.rules.matcher import Matches
from whyflag.syntax.graph import Graph


class Change(NamedTuple):
    """`post` is a place in the index. The rules are all that fire on it, `allow` rules included."""

    post: int
    graph: Graph
    old_label: str
    new_label: str
    old_rules: tuple[str, ...]
    new_rules: tuple[str, ...]

    @property
    def kind(self) -> Literal["gained", "lost", "relabelled"]:
        if self.old_label == NORMAL:
            return "gained"
        return "lost" if self.new_label == NORMAL else "relabelled"

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.graph.id,
            "change": self.kind,
            "text": self.graph.text,
            "old": {"label": self.old_label, "rules": list(self.old_rules)},
            "new": {"label": self.new_label, "rules": list(self.new_rules)},
        }


def diff_matches(old: Matches, new: Matches) -> list[Change]:
    """Compare what two rule sets found in the same posts."""
    return [
        Change(post, new.index.graphs[post], was, now, _firing(old, post), _firing(new, post))
        for post, (was, now) in enumerate(zip(old.labels(), new.labels(), strict=True))
        if was != now
    ]


def _firing(matches: Matches, post: int) -> tuple[str, ...]:
    return tuple(matches.by_rule[place].rule.name for place in np.flatnonzero(matches.matrix[post]))
