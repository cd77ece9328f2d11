"""Integrated gradients, along the line from padding to a post's word pieces. Needs torch."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from whyflag.errors import InputError, ModelError
from whyflag.explain.explanation import DEFAULT_BUDGET, Cost, Explainer, Question
from whyflag.explain.masking import MaskingEngine
from whyflag.explain.words import carry_over
from whyflag.models.classifier import Classifier, Floats
from whyflag.models.encoder import EncoderClassifier
from whyflag.text.post import Span

if TYPE_CHECKING:
    from whyflag.explain.differentiable import Differentiable

STEPS = 50
MOST_STEPS = 1000
# A step runs the network forwards and backwards, on one window of about this many characters.
PASSES_A_STEP = 3
WINDOW_CHARACTERS = 2500


class IntegratedGradients(Explainer):
    """The scores add up to the post's logit margin less that of as many padding pieces.

    What falls on punctuation is left out. Of a long post, only the window that decides is scored.
    """

    method = "gradients"

    def __init__(
        self,
        engine: MaskingEngine,
        model: Classifier,
        *,
        steps: int | None = None,
        budget: int = DEFAULT_BUDGET,
    ) -> None:
        super().__init__(engine, budget=budget)
        self.steps = STEPS if steps is None else steps
        if not 1 <= self.steps <= MOST_STEPS:
            raise InputError(f"gradients takes from 1 to {MOST_STEPS:,} steps, not {self.steps:,}")
        # Asked first, so that nobody installs or waits for torch only to be refused.
        has_network = isinstance(model, EncoderClassifier) or hasattr(model, "network")
        if not (network := _differentiable(model) if has_network else None):
            raise InputError(
                f"{getattr(model, 'name', 'this classifier')} is not one network, so it has no "
                "gradients; use occlusion, lime, shapley or soc"
            )
        self.network = network

    def cost(self, text: str, words: Sequence[Span] | None = None) -> Cost:
        passes = PASSES_A_STEP * self.steps
        return Cost(passes + 1, passes * min(len(text), WINDOW_CHARACTERS) + len(text))

    def _answer(self, questions: Sequence[Question]) -> list[Floats]:
        return [
            carry_over(*self.network.integrate(text, label, self.steps), words, shares=True)
            for text, words, label in questions
        ]


def _differentiable(model: Classifier) -> "Differentiable | None":
    try:
        from whyflag.explain.differentiable import differentiable
    except ImportError as error:
        raise ModelError(
            f"integrated gradients need {error.name}; run pip install 'whyflag[train]', "
            "or use shapley"
        ) from error
    return differentiable(model)
