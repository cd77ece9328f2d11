"""Explanations that take one pass: a model's own word scores, and its attention."""

from collections.abc import Sequence

from whyflag.explain.explanation import DEFAULT_BUDGET, Explainer, Question
from whyflag.explain.masking import MaskingEngine
from whyflag.explain.words import carry_over
from whyflag.models.classifier import Floats, Model, OwnMethod


class OwnScores(Explainer):
    def __init__(
        self,
        engine: MaskingEngine,
        model: Model,
        method: OwnMethod,
        *,
        budget: int = DEFAULT_BUDGET,
    ) -> None:
        super().__init__(engine, budget=budget)
        self.method = self._own_method = method
        self._model = model

    def _answer(self, questions: Sequence[Question]) -> list[Floats]:
        texts, words, labels = zip(*questions, strict=True)
        # A class that only a rule has is explained as the model's gravest.
        known = [x if x in self._model.labels else self._model.labels[0] for x in labels]
        found = self._model.own_scores(texts, known, self._own_method)
        return [
            carry_over(own.spans, own.scores, spans, shares=self.method == "attention")
            for own, spans in zip(found, words, strict=True)
        ]
