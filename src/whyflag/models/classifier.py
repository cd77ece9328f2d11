"""What every model offers, whatever its kind."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from whyflag.decision import NORMAL
from whyflag.errors import ModelError
from whyflag.text.post import Span

Floats = NDArray[np.float64]
# `model` is the score by which a model itself weighs a word.
OwnMethod = Literal["model", "attention"]


class Classifier(Protocol):
    @property
    def labels(self) -> tuple[str, ...]:
        """The class names, gravest first. The last is `normal`."""

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        """A row of class probabilities for each text."""


class WordScores(NamedTuple):
    """A score for each word of a text, as the model cuts it into words."""

    spans: Sequence[Span]
    scores: Floats


class Model(Classifier, Protocol):
    """A classifier that whyflag can load and decide with."""

    @property
    def name(self) -> str: ...

    @property
    def threshold(self) -> float:
        """A post is flagged from this probability of not being normal."""

    @property
    def own_methods(self) -> tuple[OwnMethod, ...]:
        """The explanations that it can give in one pass, best first. There may be none."""

    def own_scores(
        self, texts: Sequence[str], labels: Sequence[str], method: OwnMethod
    ) -> list[WordScores]:
        """How much each word of each text speaks for the label that stands at the text's place."""


def harmless_class(labels: Sequence[str]) -> str:
    """A classifier of the user's own may put `normal` first, or have another name for it."""
    return NORMAL if NORMAL in labels else labels[-1]


def checked_probabilities(classifier: Classifier, texts: Sequence[str]) -> Floats:
    """NaN compares as false, so a broken classifier would pass for one that flags nothing."""
    rows, labels = np.asarray(classifier.predict_proba(texts), dtype=np.float64), classifier.labels
    if rows.shape != (len(texts), len(labels)) or not np.isfinite(rows).all():
        raise ModelError(
            f"predict_proba gave an array of shape {rows.shape} for {len(texts)} texts; it must "
            f"give a row of finite probabilities for each, in the order {', '.join(labels)}"
        )
    return rows


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return shares


def clear_blanks(rows: Floats, texts: Sequence[str]) -> Floats:
    """Whatever the classes' shares were in training, a blank post harms nobody."""
    rows[[not text.strip() for text in texts]] = np.eye(rows.shape[1])[-1]
    return rows
