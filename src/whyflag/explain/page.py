"""Explanations as one self-contained web page."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whyflag.corpora.rows import BadRow
from whyflag.explain.comparison import Explained
from whyflag.explain.explanation import Explanation
from whyflag.explain.hierarchy import Hierarchy
from whyflag.explain.masked import PASSAGE_WORDS
from whyflag.report.page import render

MOST_POSTS = 1000

UNITS = {
    "rules": "1 where a rule matches",
    "model": "the model's own score",
    "attention": "share of attention",
    "occlusion": "logit margin",
    "lime": "probability",
    "lime-hatexplain": "probability",
    "shapley": "probability",
    "gradients": "logit margin",
    "soc": "logit margin",
}


class Cell(NamedTuple):
    """Text with its score, if it has one; `heat` is that from -1 to 1, and `width` is in words."""

    text: str
    score: float | None = None
    heat: float = 0
    width: int = 1


def to_html(results: Sequence[Explained | BadRow], *, model: str, harmless: str) -> str:
    return render(
        "explain.html",
        results=results,
        model=model,
        harmless=harmless,
        units=UNITS,
        passage_words=PASSAGE_WORDS,
        shaded=lambda explanation: list(_shaded(explanation)),
        pyramid=_pyramid,
    )


def _shaded(explanation: Explanation) -> Iterator[Cell]:
    """The whole text once: its words, and what lies between them."""
    text, done = explanation.text, 0
    largest = _largest(explanation.scores.tolist())
    for (start, end), score in zip(explanation.words, explanation.scores.tolist(), strict=True):
        yield Cell(text[done:start])
        yield Cell(text[start:end], score, score / largest)
        done = end
    yield Cell(text[done:])


def _pyramid(hierarchy: Hierarchy) -> list[list[Cell]]:
    """The rows of a table with a column for each word, highest level first."""
    levels = hierarchy.levels()
    # Without all its words a post is surely normal, and that score would make the others pale.
    words = len(levels[0])
    largest = _largest([p.score for level in levels for p in level if p.end - p.first < words])
    rows = []
    for level in reversed(levels):
        row, done = [], 0
        for phrase in level:
            if phrase.first > done:
                row.append(Cell("", width=phrase.first - done))
            text = hierarchy.explanation.text[slice(*hierarchy.span(phrase))]
            heat = max(-1, min(phrase.score / largest, 1))
            row.append(Cell(text, phrase.score, heat, phrase.end - phrase.first))
            done = phrase.end
        rows.append(row)
    return rows


def _largest(scores: Sequence[float]) -> float:
    # Scores that all round to nothing stay pale.
    return max([0.05, *map(abs, scores)])
