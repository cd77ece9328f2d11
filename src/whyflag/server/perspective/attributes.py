"""Which attributes a detector can give, and their scores from a decision."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from whyflag.decision import NORMAL, SCORE_DIGITS, Decision, Evidence
from whyflag.detector import Detector
from whyflag.errors import InputError
from whyflag.text.post import Post

TOXICITY = "TOXICITY"
HATE_ATTRIBUTES = ("IDENTITY_ATTACK", "SEVERE_TOXICITY")
_HATE_CLASSES = {"hate", "hateful", "hatespeech"}
_PARTS = 16
_SHORTEST_PART = 40


def attributes_of(detector: Detector) -> tuple[str, ...]:
    """A rule's label does not count beside a model: every post that it misses would score 0."""
    labels = detector.model.labels if detector.has_model else detector.labels
    return (TOXICITY, *HATE_ATTRIBUTES) if any(map(_is_hate, labels)) else (TOXICITY,)


def decide(detector: Detector, posts: list[Post]) -> list[list[Decision]]:
    """For each post its decision, or those of its parts if it is too much for the rules at once.

    An error would get the post published, and leaving out the rules would reward padding.
    """
    return [
        [outcome] if isinstance(outcome, Decision) else list(_in_parts(detector, post.text, 0))
        for post, outcome in zip(posts, detector.check_each(posts), strict=True)
    ]


def gravest(decisions: Sequence[Decision]) -> Decision:
    return min(decisions, key=lambda decision: decision.scores[NORMAL])


def attribute_scores(
    name: str, text: str, decisions: Sequence[Decision], *, least: float, spans: bool
) -> dict[str, Any] | None:
    """One entry of `attributeScores`; none if the post scores under `least`."""
    if name == TOXICITY:
        value = 1 - gravest(decisions).scores[NORMAL]
    else:
        value = max(sum(p for c, p in d.scores.items() if _is_hate(c)) for d in decisions)
        # The words of a merely offensive post are no evidence of hate.
        decisions = [decision for decision in decisions if _is_hate(decision.label)]
    if (value := round(float(value), SCORE_DIGITS)) < least:
        return None
    scores: dict[str, Any] = {"summaryScore": _score(value)}
    if spans:
        evidence = [word for d in decisions for word in d.evidence if word.score >= least]
        scores["spanScores"] = list(span_scores(text, evidence))
    return scores


def span_scores(text: str, evidence: Sequence[Evidence]) -> Iterator[dict[str, Any]]:
    """Offsets are turned from code points into UTF-16 units, in one pass."""
    start = begin = 0
    for word in evidence:
        begin += _units(text[start : word.start])
        start = word.start
        end = begin + _units(text[start : word.end])
        yield {"begin": begin, "end": end, "score": _score(word.score)}


def _in_parts(detector: Detector, text: str, offset: int) -> Iterator[Decision]:
    size, start = len(text) // _PARTS + _SHORTEST_PART, 0
    while start < len(text):
        end = start + size
        if end < len(text):
            end = text.rfind(" ", start + size // 2, end) + 1 or end
        part, shift = text[start:end], offset + start
        (outcome,) = detector.check_each([part])
        if not isinstance(outcome, InputError):
            moved = [replace(w, start=w.start + shift, end=w.end + shift) for w in outcome.evidence]
            yield replace(outcome, evidence=moved)
        elif len(part) > 2 * _SHORTEST_PART:
            yield from _in_parts(detector, part, shift)
        start = end


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _score(value: float) -> dict[str, Any]:
    return {"value": value, "type": "PROBABILITY"}


def _is_hate(label: str) -> bool:
    return "".join(filter(str.isalpha, label)).lower() in _HATE_CLASSES
