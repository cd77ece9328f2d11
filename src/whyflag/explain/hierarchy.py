"""Hierarchical explanations: words grow into the phrases that SOC scores highest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from whyflag.errors import InputError
from whyflag.explain.explanation import Cost, Explanation, Question, scored_span
from whyflag.explain.masked import PASSAGE_WORDS, Game
from whyflag.explain.masking import Job, MaskedText
from whyflag.explain.soc import Soc
from whyflag.text.post import Span

ROUNDS = 5
PERCENTILE = 90


class Phrase(NamedTuple):
    """The words from `first` up to `end`, scored as one. Single words are at level 0."""

    first: int
    end: int
    score: float
    level: int


@dataclass(frozen=True, slots=True)
class Hierarchy:
    """The words' scores, and the phrases above them, each one level above its highest part."""

    explanation: Explanation
    phrases: Sequence[Phrase]

    def levels(self) -> list[list[Phrase]]:
        """From the words upwards, each level in text order."""
        scores = self.explanation.scores.tolist()
        levels = [[Phrase(at, at + 1, score, 0) for at, score in enumerate(scores)]]
        for level in range(1, max((phrase.level for phrase in self.phrases), default=0) + 1):
            levels.append(sorted(phrase for phrase in self.phrases if phrase.level == level))
        return levels

    def span(self, phrase: Phrase) -> Span:
        words = self.explanation.words
        return Span(words[phrase.first].start, words[phrase.end - 1].end)

    def to_dict(self) -> dict[str, Any]:
        phrases = [
            scored_span(self.explanation.text, self.span(p), p.score) | {"level": p.level}
            for level in self.levels()[1:]
            for p in level
        ]
        return self.explanation.to_dict() | {"hierarchy": phrases}


def hierarchies(
    soc: Soc,
    texts: Sequence[str],
    *,
    labels: Sequence[str] | None = None,
    words: Sequence[Sequence[Span]] | None = None,
    rounds: int = ROUNDS,
    percentile: float = PERCENTILE,
    absolute: bool = False,
) -> list[Hierarchy]:
    """Each round selects the unselected words from `percentile` up, by signed or absolute score."""
    if rounds < 0 or not 0 <= percentile <= 100:
        raise InputError("a hierarchy takes 0 or more rounds, and a percentile from 0 to 100")
    questions = soc.questions(texts, labels=labels, words=words)
    for text, spans, _ in questions:
        if len(spans) > PASSAGE_WORDS:
            raise InputError(
                f"the post has {len(spans):,} words, and a hierarchy takes at most "
                f"{PASSAGE_WORDS}; give a part of it, or ask for word scores only"
            )
        # A round scores at most every phrase, and every unselected word beside two of them.
        most = soc.cost(text, spans)
        soc.refuse_costly(Cost(*(figure * (1 + rounds) for figure in most)))
    return soc.engine.run(_grow(soc, each, rounds, percentile, absolute) for each in questions)


def _grow(
    soc: Soc, question: Question, rounds: int, percentile: float, absolute: bool
) -> Job[Hierarchy]:
    text, words, label = question
    game = Game(MaskedText(text, words, mask=soc.mask), soc.engine.column(label), soc.scale)
    known: dict[tuple[int, int], float] = {}

    def score(stretches: list[tuple[int, int]]) -> Job[None]:
        new = [stretch for stretch in dict.fromkeys(stretches) if stretch not in known]
        scores = yield from soc.phrase_job(game, [slice(*stretch) for stretch in new])
        known.update(zip(new, scores.tolist(), strict=True))

    yield from score([(at, at + 1) for at in range(len(words))])
    alone = np.array(list(known.values()))
    gains, selected = alone.copy(), np.zeros(len(words), dtype=bool)
    heights = np.zeros(len(words), dtype=int)
    phrases: dict[tuple[int, int], Phrase] = {}
    for remaining in reversed(range(rounds)):
        if selected.all():
            break
        merit = abs(gains) if absolute else gains
        selected |= merit >= np.percentile(merit[~selected], percentile)
        runs = list(_runs(selected.tolist()))
        wider = [each for run in runs if remaining for each in _widened(run, len(words))]
        yield from score(runs + [stretch for _, _, stretch in wider])
        for first, end in runs:
            if end - first > 1 and (first, end) not in phrases:
                heights[first:end] = level = int(heights[first:end].max()) + 1
                phrases[first, end] = Phrase(first, end, known[first, end], level)
        # A word between two phrases counts for the one that it adds more to.
        added = [(known[stretch] - known[run], at) for at, run, stretch in wider]
        for gain, at in sorted(added, key=lambda pair: abs(pair[0]) if absolute else pair[0]):
            gains[at] = gain
    return Hierarchy(Explanation(text, label, words, alone, soc.method), list(phrases.values()))


def _runs(selected: list[bool]) -> Iterator[tuple[int, int]]:
    for chosen, group in groupby(range(len(selected)), key=selected.__getitem__):
        if chosen:
            places = list(group)
            yield places[0], places[-1] + 1


def _widened(
    run: tuple[int, int], words: int
) -> Iterator[tuple[int, tuple[int, int], tuple[int, int]]]:
    """Each neighbour of a run, the run, and the two together."""
    first, end = run
    if first > 0:
        yield first - 1, run, (first - 1, end)
    if end < words:
        yield end, run, (first, end + 1)
