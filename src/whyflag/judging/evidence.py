"""The few words for which a model flags a post, where its one pass does not tell."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whyflag.decision import SCORE_DIGITS, Evidence
from whyflag.explain.masking import LEAST_PROBABILITY, Job, MaskedText, MaskingEngine
from whyflag.explain.words import carry_over, passages, word_spans
from whyflag.models.classifier import Floats, Model
from whyflag.text.post import Span

MOST_WORDS = 5
LEAST_SHARE_OF_STRONGEST = 0.3
# Of a longer post only the most harmful passage is searched, which bounds the passes.
MOST_WORDS_TRIED = 32
# A deletion matters if it takes away this share of the log odds, or of 1 where they are lower.
LEAST_EFFECT = 0.1


class Weighed(NamedTuple):
    words: list[Span]
    scores: Floats


def find_evidence(
    model: Model, texts: Sequence[str], labels: Sequence[str]
) -> list[list[Evidence]]:
    """By the model's own weights where it has them, and else by deleting words.

    Attention is not used: a word that gets much of it need not be a reason.
    """
    weighed: dict[int, Weighed] = {}
    words = list(map(word_spans, texts))
    if "model" in model.own_methods:
        for at, own in enumerate(model.own_scores(texts, labels, "model")):
            if (scores := carry_over(*own, words[at])).max(initial=0) > 0:
                weighed[at] = Weighed(words[at], scores)
    left = [at for at in range(len(texts)) if at not in weighed and words[at]]
    # A fresh engine, so that no trace of a post outlasts its decision.
    engine = MaskingEngine(model)
    jobs = (_occlusion(texts[at], words[at], engine.column(labels[at])) for at in left)
    weighed.update(zip(left, engine.run(jobs), strict=True))
    return [_strongest(text, *weighed[at]) if words[at] else [] for at, text in enumerate(texts)]


def _occlusion(text: str, words: list[Span], column: int) -> Job[Weighed]:
    def log_odds(rows: Floats) -> Floats:
        logs = np.log(rows.clip(LEAST_PROBABILITY))
        odds: Floats = logs[:, column] - logs[:, -1]
        return odds

    offset = 0
    if len(words) > MOST_WORDS_TRIED:
        parts = [words[part] for part in passages(text, words, MOST_WORDS_TRIED)]
        rows = yield (text[part[0].start : part[-1].end] for part in parts)
        words = parts[log_odds(rows).argmax()]
        text, offset = text[words[0].start : words[-1].end], words[0].start
    masked = MaskedText(text, [Span(start - offset, end - offset) for start, end in words])
    odds = log_odds((yield [text, *masked.keeping(~np.eye(len(words), dtype=bool))]))
    drops = odds[0] - odds[1:]
    if drops.max() >= LEAST_EFFECT * max(odds[0], 1):
        return Weighed(words, drops)
    # Where several words would each be enough, none is missed. Alone, each still shows.
    alone = log_odds((yield masked.words))
    return Weighed(words, alone - np.median(alone) if len(words) > 2 else alone - alone.min())


def _strongest(text: str, words: list[Span], scores: Floats) -> list[Evidence]:
    """At least one word and at most half of them, each scored against the strongest."""
    most = min(MOST_WORDS, max(1, len(words) // 2))
    ranked = np.argsort(-scores, kind="stable")[:most].tolist()
    if scores[ranked[0]] <= 0:
        scores = np.eye(1, len(words), ranked[0])[0]
    shares = (scores / scores[ranked[0]]).tolist()
    shown = (
        (words[at], shares[at]) for at in sorted(ranked) if shares[at] >= LEAST_SHARE_OF_STRONGEST
    )
    return [
        Evidence(start, end, text[start:end], round(share, SCORE_DIGITS))
        for (start, end), share in shown
    ]
