"""Sampling and occlusion (SOC): what a phrase adds to the logit margin, whatever its context."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

import numpy as np

from whyflag.errors import InputError
from whyflag.explain.explanation import Cost
from whyflag.explain.masked import PASSAGE_WORDS, Game, MaskingExplainer
from whyflag.explain.masking import Job, MaskingEngine, fingerprint, on_scale
from whyflag.explain.sampler import Sampler
from whyflag.explain.words import word_spans
from whyflag.models.classifier import Classifier, Floats
from whyflag.text.post import Span, refuse_oversized

WINDOW = 20


class Soc(MaskingExplainer):
    """Occlusion, averaged over contexts in which `window` words on each side are redrawn."""

    method = "soc"
    default_scale = "margin"
    default_samples = 20

    def __init__(
        self,
        engine: MaskingEngine,
        *,
        sampler: Sampler | None = None,
        window: int = WINDOW,
        **options: Any,
    ) -> None:
        super().__init__(engine, **options)
        if window < 0:
            raise InputError(f"the window is {window} words; give 0 or more")
        self.sampler = sampler or Sampler.load()
        self.window = window

    def score_phrases(
        self,
        texts: Sequence[str],
        phrases: Sequence[Sequence[Span]],
        *,
        labels: Sequence[str] | None = None,
        reach: int = PASSAGE_WORDS,
    ) -> list[Floats]:
        """A score for each given stretch of each text, widened to whole words.

        Without `labels` it speaks for harm: the margin of all harmful classes over the harmless.
        The model reads at most `reach` words on each side of a phrase.
        """
        if len(phrases) != len(texts) or (labels is not None and len(labels) != len(texts)):
            raise InputError("phrases and labels must be lists with one entry for each text")
        chosen = [self.engine.harmless] * len(texts) if labels is None else labels

        def jobs() -> Iterator[Job[Floats]]:
            for text, spans, label in zip(texts, phrases, chosen, strict=True):
                refuse_oversized(text)
                words = word_spans(text)
                for span in spans:
                    part, its_words, phrase = _around(text, words, Span(*span), reach)
                    self.refuse_costly(Cost(2 * self.samples, 2 * self.samples * len(part)))
                    yield self.phrase_job(self._game(part, its_words, label), [phrase])

        scores = np.concatenate([np.zeros(0), *self.engine.run(jobs())])
        ends = np.cumsum([len(spans) for spans in phrases], dtype=int)
        return np.split(-scores if labels is None else scores, ends)[:-1]

    def phrase_job(self, game: Game, phrases: Sequence[slice]) -> Job[Floats]:
        """The score of each stretch of words."""
        probabilities = yield (text for phrase in phrases for text in self._pairs(game, phrase))
        values = on_scale(probabilities, game.column, game.scale).reshape(-1, self.samples, 2)
        scores: Floats = (values[..., 0] - values[..., 1]).mean(axis=1)
        return scores

    def _pairs(self, game: Game, phrase: slice) -> Iterator[str]:
        """Each context with the phrase, then without. No other phrase has a say in the draws."""
        post, start, end = game.post, phrase.start, phrase.stop
        random = Random(f"{self.seed} {start} {end} {fingerprint(post.text).hex()}")
        window = [
            *range(max(0, start - self.window), start),
            *range(end, min(len(post), end + self.window)),
        ]
        for _ in range(self.samples):
            words = self.sampler.redraw(post.words, start, end, window=self.window, random=random)
            swaps = {at: words[at] for at in window}
            yield post.swapping(swaps)
            yield post.without(phrase, swaps=swaps)

    def _passes(self, words: int) -> int:
        return 2 * self.samples * words + 1  # the last finds the label

    def _attribute(self, game: Game) -> Job[Floats]:
        return self.phrase_job(game, [slice(at, at + 1) for at in range(len(game.post))])


def soc_scores(
    classifier: Classifier,
    texts: Sequence[str],
    phrases: Sequence[Sequence[Span]],
    *,
    labels: Sequence[str] | None = None,
    reach: int = PASSAGE_WORDS,
    **options: Any,
) -> list[Floats]:
    """`Soc.score_phrases` in one call. `options` are those of `Soc`."""
    soc = Soc(MaskingEngine(classifier), **options)
    return soc.score_phrases(texts, phrases, labels=labels, reach=reach)


def _around(
    text: str, words: Sequence[Span], phrase: Span, reach: int
) -> tuple[str, list[Span], slice]:
    """The text within `reach` words of a phrase, its words, and those that are the phrase."""
    if not 0 <= phrase.start < phrase.end <= len(text):
        raise InputError(f"the phrase {tuple(phrase)} is empty or lies outside its text")
    first = bisect_right(words, phrase.start, key=lambda word: word.end)
    last = bisect_left(words, phrase.end, key=lambda word: word.start)
    before, inside = words[max(0, first - reach) : first], words[first:last] or [phrase]
    near = [*before, *inside, *words[last : last + reach]]
    start = near[0].start if first > reach else 0
    end = near[-1].end if last + reach < len(words) else len(text)
    spans = [Span(left - start, right - start) for left, right in near]
    return text[start:end], spans, slice(len(before), len(before) + len(inside))
