"""What is evaluated, and on what terms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whyflag.errors import InputError
from whyflag.explain.methods import RULE_WORDS
from whyflag.metrics.intervals import RESAMPLES

if TYPE_CHECKING:
    from whyflag.detector import Detector

EQUAL, PUBLISHED = "equal", "published"
CONVENTIONS = {
    EQUAL: "Equal footing: one word-level gold, neighbouring words merged into spans, spans "
    "matched one to one, and no credit for marking nothing.",
    PUBLISHED: "Published convention: top words count as one-word spans and rules' words as merged "
    "spans, several spans may hit one gold span, and marking nothing costs no IOU precision.",
}
OWN = "own"
TOP_WORDS = 5


@dataclass(frozen=True)
class System:
    """A classifier, and how the words that explain it are chosen."""

    model: "str | Path | Detector" = "default"
    name: str | None = None
    rules: Sequence[str | Path] = ()
    threshold: float | None = None
    # For each of the system's classes, the corpus's class that it stands for.
    match: Mapping[str, str] = field(default_factory=dict)
    method: str | None = None  # None for the model's best
    options: Mapping[str, Any] = field(default_factory=dict)  # for the explainer
    # The number of top words, or `own`. None takes the system's own choice where it makes one.
    words: int | str | None = None
    rule_words: str = "rule"

    def __post_init__(self) -> None:
        if self.words not in (None, OWN) and not (isinstance(self.words, int) and self.words > 0):
            raise InputError(f"--words is {self.words!r}; give {OWN}, or a number such as 5")
        _choose("--rule-words", self.rule_words, RULE_WORDS)


@dataclass(frozen=True, kw_only=True)
class Settings:
    convention: str = EQUAL
    explain: bool = True  # or only classify
    aopc: bool = True
    false_alarms: bool = True  # whether to explain those too, for word counts and the error browser
    # Of more harmful posts than this, a random sample is explained; likewise of false alarms.
    most_explained: int = 2000
    resamples: int = RESAMPLES
    seed: int = 0
    parser: str = "default"
    threads: int | None = None

    def __post_init__(self) -> None:
        _choose("--convention", self.convention, CONVENTIONS)


def _choose(option: str, value: str, choices: Mapping[str, str]) -> None:
    if value not in choices:
        raise InputError(f"{option} is {value!r}; choose from: {', '.join(choices)}")
