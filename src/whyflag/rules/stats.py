"""How well rules do on labelled posts. Every figure comes from the post-by-rule matrix."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whyflag.rules.index import Mask
from whyflag.rules.matcher import Matches


@dataclass(frozen=True)
class Score:
    """Of the posts `fired` on, `correct` have the label; `positives` posts have it in all."""

    label: str
    fired: int
    correct: int
    positives: int

    @property
    def precision(self) -> float:
        return self.correct / max(self.fired, 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.positives, 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(self.fired + self.positives, 1)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"precision": self.precision, "recall": self.recall, "f1": self.f1}


@dataclass(frozen=True)
class RuleScore(Score):
    """`unique` counts the correct posts that no other rule with this label catches."""

    rule: str
    unique: int


def score(label: str, fired: Mask, positive: Mask) -> Score:
    """For one rule's `fired`, or any other prediction, against the posts that have its label."""
    return Score(label, *(int(np.count_nonzero(m)) for m in (fired, fired & positive, positive)))


def score_rules(matches: Matches, gold: Sequence[str]) -> list[RuleScore]:
    """Each rule on its own, in file order. `gold` has each post's true label, in any case."""
    truth = _folded(gold)
    labels = _folded([found.rule.label for found in matches.by_rule])
    positive = {label: truth == label for label in set(labels)}
    alone = {label: matches.matrix[:, labels == label].sum(axis=1) == 1 for label in positive}
    return [
        RuleScore(
            **asdict(score(found.rule.label, found.fired, positive[label])),
            rule=found.rule.name,
            unique=int(np.count_nonzero(found.fired & positive[label] & alone[label])),
        )
        for found, label in zip(matches.by_rule, labels, strict=True)
    ]


def score_labels(matches: Matches, gold: Sequence[str]) -> list[Score]:
    """The rule set as a whole, for each label that it can give."""
    truth, given = _folded(gold), _folded(matches.labels())
    labels = dict.fromkeys(f.rule.label for f in matches.by_rule if f.rule.action == "flag")
    return [score(label, given == label.lower(), truth == label.lower()) for label in labels]


def _folded(labels: Sequence[str]) -> NDArray[np.object_]:
    return np.array([label.lower() for label in labels], np.object_)
