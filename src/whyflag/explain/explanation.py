"""An explanation, and what every explainer does before and after its own method."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from whyflag.errors import InputError
from whyflag.explain.masking import MaskingEngine
from whyflag.explain.words import checked_spans, word_spans
from whyflag.models.classifier import Floats
from whyflag.text.post import Span, refuse_oversized

ATTRIBUTION_DIGITS = 6
# About five minutes of one core with the embedded model.
DEFAULT_BUDGET = 30_000_000
POSTS_TOGETHER = 256  # bounds the memory


@dataclass(frozen=True, slots=True, eq=False)
class Explanation:
    """An attribution for each word. A positive one speaks for `label`, a negative one against."""

    text: str
    label: str
    words: Sequence[Span]
    scores: Floats
    method: str
    warnings: tuple[str, ...] = ()

    def top(self, count: int) -> list[int]:
        """The places of the `count` words with the highest scores, best first."""
        return [int(at) for at in np.argsort(-self.scores, kind="stable")[:count]]

    def to_dict(self) -> dict[str, Any]:
        words = [
            scored_span(self.text, span, score)
            for span, score in zip(self.words, self.scores.tolist(), strict=True)
        ]
        record = {"method": self.method, "label": self.label, "words": words}
        return record | ({"warnings": list(self.warnings)} if self.warnings else {})


def scored_span(text: str, span: Span, score: float) -> dict[str, Any]:
    rounded = round(score, ATTRIBUTION_DIGITS) + 0.0  # adding 0 turns -0.0 into 0.0
    return {"start": span.start, "end": span.end, "text": text[slice(*span)], "score": rounded}


class Question(NamedTuple):
    """How much does each of these words of this text speak for this label?"""

    text: str
    words: Sequence[Span]
    label: str


class Cost(NamedTuple):
    """The most texts that the model is given for one explanation, and their length in all."""

    passes: int
    characters: int


class Explainer(ABC):
    """Safe to share between threads. No result depends on what else is or was explained."""

    method: str
    words_of = staticmethod(word_spans)

    def __init__(self, engine: MaskingEngine, *, budget: int = DEFAULT_BUDGET) -> None:
        self.engine = engine
        self.budget = budget

    def explain(
        self,
        texts: Sequence[str],
        *,
        labels: Sequence[str] | None = None,
        words: Sequence[Sequence[Span]] | None = None,
    ) -> list[Explanation]:
        """Explain each text's label, by default the predicted one, by its words."""
        questions = self.questions(texts, labels=labels, words=words)
        answers: list[Floats] = []
        for first in range(0, len(questions), POSTS_TOGETHER):
            answers += self._answer(questions[first : first + POSTS_TOGETHER])
        return [
            Explanation(text, label, spans, scores, self.method, self._warnings(spans))
            for (text, spans, label), scores in zip(questions, answers, strict=True)
        ]

    def cost(self, text: str, words: Sequence[Span] | None = None) -> Cost:
        """What explaining `text` takes at most. The model is not run."""
        return Cost(1, len(text))

    def questions(
        self,
        texts: Sequence[str],
        *,
        labels: Sequence[str] | None = None,
        words: Sequence[Sequence[Span]] | None = None,
    ) -> list[Question]:
        """Check the arguments and the budget, and fill in what was left out."""
        if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
            raise InputError("explain takes a list of texts; put a single one in brackets")
        for name, given in (("labels", labels), ("words", words)):
            if given is not None and (isinstance(given, str) or len(given) != len(texts)):
                raise InputError(f"{name} must be a list with one entry for each text")
        for label in () if labels is None else labels:
            self.engine.column(label)
        spans = []
        for at, text in enumerate(texts):
            refuse_oversized(text)
            spans.append(self.words_of(text) if words is None else checked_spans(text, words[at]))
            self.refuse_costly(self.cost(text, spans[-1]))
        chosen = self.engine.predicted_labels(texts) if labels is None else labels
        return list(map(Question, texts, spans, chosen))

    def refuse_costly(self, cost: Cost) -> None:
        if cost.characters > self.budget:
            raise InputError(
                f"{self.method} would have the model read {cost.characters:,} characters in "
                f"{cost.passes:,} passes, and the budget for a post is {self.budget:,}; "
                "give a shorter post, fewer samples, a cheaper method or a higher budget"
            )

    def _warnings(self, words: Sequence[Span]) -> tuple[str, ...]:
        return ()

    @abstractmethod
    def _answer(self, questions: Sequence[Question]) -> list[Floats]:
        """A score for each word of each question."""
