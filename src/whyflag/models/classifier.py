"""What every model offers, whatever its kind."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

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
