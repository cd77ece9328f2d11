"""What the masking methods have in common, and the simplest of them: occlusion."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from whyflag.errors import InputError
from whyflag.explain.explanation import DEFAULT_BUDGET, Cost, Explainer, Question
from whyflag.explain.masking import (
    Job,
    MaskedText,
    MaskingEngine,
    Masks,
    Scale,
    fingerprint,
    on_scale,
)
from whyflag.explain.words import passages
from whyflag.models.classifier import Floats
from whyflag.text.post import Span

# Each word needs passes over all the others, so a longer post is explained a passage at a time.
PASSAGE_WORDS = 300
BY_PASSAGE = "explained_by_passage"
MOST_SAMPLES = 100_000


@dataclass(frozen=True)
class Game:
    """One text, and the figure that its words are held to account for."""

    post: MaskedText
    column: int
    scale: Scale

    def values(self, masks: Masks) -> Job[Floats]:
        """The figure when only the words of each mask are kept."""
        probabilities = yield self.post.keeping(masks)
        return on_scale(probabilities, self.column, self.scale)


class MaskingExplainer(Explainer):
    """Needs nothing of a classifier but `labels` and `predict_proba`."""

    default_scale: Scale = "probability"
    default_samples = 1
    least_samples = 1

    def __init__(
        self,
        engine: MaskingEngine,
        *,
        seed: int = 0,
        samples: int | None = None,
        mask: str = "",
        scale: Scale | None = None,
        budget: int = DEFAULT_BUDGET,
    ) -> None:
        super().__init__(engine, budget=budget)
        self.seed, self.mask = seed, mask
        self.samples = self.default_samples if samples is None else samples
        self.scale = scale or self.default_scale
        if seed < 0:
            raise InputError(f"the seed is {seed}; give 0 or more")
        if not self.least_samples <= self.samples <= MOST_SAMPLES:
            raise InputError(
                f"{self.method} takes from {self.least_samples} to {MOST_SAMPLES:,} samples, "
                f"not {self.samples:,}"
            )
        if self.scale not in ("probability", "margin"):
            raise InputError(f"{scale!r} is no scale; use probability or margin")

    def cost(self, text: str, words: Sequence[Span] | None = None) -> Cost:
        parts = by_passage(text, self.words_of(text) if words is None else words)
        sizes = [(self._passes(len(spans)), len(part)) for part, spans in parts if spans]
        return Cost(sum(n for n, _ in sizes), sum(n * length for n, length in sizes))

    def _answer(self, questions: Sequence[Question]) -> list[Floats]:
        counts: list[int] = []

        def jobs() -> Iterator[Job[Floats]]:
            for text, words, label in questions:
                parts = [part for part in by_passage(text, words) if part[1]]
                counts.append(len(parts))
                yield from (self._attribute(self._game(*part, label)) for part in parts)

        found = iter(self.engine.run(jobs()))
        return [np.concatenate([np.zeros(0), *islice(found, count)]) for count in counts]

    def _game(self, text: str, words: Sequence[Span], label: str) -> Game:
        return Game(MaskedText(text, words, mask=self.mask), self.engine.column(label), self.scale)

    def _random(self, game: Game) -> np.random.Generator:
        """Depends on the seed and the text, and on nothing that was explained before."""
        return np.random.default_rng([self.seed, *fingerprint(game.post.text)])

    def _warnings(self, words: Sequence[Span]) -> tuple[str, ...]:
        return (BY_PASSAGE,) if len(words) > PASSAGE_WORDS else ()

    @abstractmethod
    def _passes(self, words: int) -> int:
        """The most texts that `_attribute` asks for."""

    @abstractmethod
    def _attribute(self, game: Game) -> Job[Floats]:
        """A score for each word of a text that has at least one."""


def by_passage(text: str, words: Sequence[Span]) -> Iterator[tuple[str, list[Span]]]:
    """Each passage's text, with its words. Together the texts are the post."""
    start = 0
    for part in passages(text, words, PASSAGE_WORDS):
        end = words[part.stop].start if part.stop < len(words) else len(text)
        yield text[start:end], [Span(left - start, right - start) for left, right in words[part]]
        start = end


class Occlusion(MaskingExplainer):
    """How far the logit margin falls when the word alone is masked."""

    method = "occlusion"
    default_scale = "margin"

    def _passes(self, words: int) -> int:
        return words + 1

    def _attribute(self, game: Game) -> Job[Floats]:
        words = len(game.post)
        values = yield from game.values(~np.eye(words + 1, words, dtype=bool))
        falls: Floats = values[-1] - values[:-1]
        return falls
