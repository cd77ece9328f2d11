"""A labelled post, which says no more than its corpus does."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from whyflag.decision import NORMAL
from whyflag.errors import InputError
from whyflag.text.post import Span

Split = Literal["train", "val", "test"]

# A vote names every class that it leaves open: "not hate" may be offensive or normal.
Vote = frozenset[str]
Votes = Mapping[Vote, float]

LABELS = ("hate", "offensive", NORMAL)
# The one harmful class where hate and offensive posts are taken together.
TOXIC_LABEL = "toxic"
HATE = Vote({"hate"})
OFFENSIVE = Vote({"offensive"})
HARMLESS = Vote({NORMAL})
TOXIC = HATE | OFFENSIVE
NOT_HATE = OFFENSIVE | HARMLESS
ANYTHING = TOXIC | HARMLESS


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    votes: Votes  # shares that add up to 1
    split: Split = "train"
    # Each with the share of annotators who gave it; None where the corpus does not say.
    targets: Mapping[str, float] | None = None
    rationale: Mapping[Span, float] | None = None


def harmful_share(votes: Votes) -> float:
    """The share of votes that rule out `normal`."""
    return sum(share for vote, share in votes.items() if NORMAL not in vote)


def labels_of(examples: Iterable[Example]) -> tuple[str, ...]:
    """The classes that a model learns from these posts, gravest first and `normal` last."""
    found = (label for example in examples for vote in example.votes for label in vote)
    return classes_to_learn(found, "training")


def classes_to_learn(labels: Iterable[str], purpose: str) -> tuple[str, ...]:
    found = sorted(set(labels), key=gravity)
    if not found:
        raise InputError(
            f"there are no {purpose} posts; give more posts, or mark some in a `split` column"
        )
    if NORMAL not in found or len(found) < 2:
        raise InputError(
            f"the {purpose} posts have the classes {found}; add posts so that there is "
            "a harmless class and at least one other"
        )
    return tuple(found)


def gravity(label: str) -> tuple[bool, bool, str]:
    """Sorts `hate` and `offensive` first, then other classes by name, and `normal` last."""
    return label == NORMAL, label not in LABELS, label
