"""A post as the pages show it: its text in stretches, each marked or not."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from whyflag.decision import NORMAL
from whyflag.rules.index import Mask
from whyflag.rules.rule import Rule
from whyflag.rules.scoreboard import Outcome
from whyflag.syntax.graph import Graph
from whyflag.text.post import Span
from whyflag.workbench.corpus import is_abstract
from whyflag.workbench.notebook import Given
from whyflag.workbench.workspace import State, Workspace

IN_A_LIST = 700
ON_ITS_OWN = 20_000


class Stretch(NamedTuple):
    text: str
    by_rule: bool = False
    by_people: bool = False


@dataclass(frozen=True)
class Card:
    key: str
    id: str
    stretches: list[Stretch]
    concepts: list[str]  # the matched nodes of a graph that is not tied to the text
    given: Given | None
    is_training: bool
    predicted: str
    firing: list[Rule]

    @property
    def verdict(self) -> str:
        """`right`, `wrong` or `missed`; empty without a true label, or if rightly left alone."""
        if self.given is None or self.given.is_proposed:
            return ""
        if self.predicted == NORMAL:
            return "" if self.given.label == NORMAL else "missed"
        return "right" if self.given.label.lower() == self.predicted.lower() else "wrong"


def cards(
    space: Workspace,
    state: State,
    posts: Iterable[int],
    *,
    outcome: Outcome | None = None,
    shown: Mask | None = None,
    length: int = IN_A_LIST,
) -> list[Card]:
    """Under the saved rules, or another `outcome`. `shown` marks other nodes than its own."""
    outcome = outcome or state.outcome
    shown = outcome.shown if shown is None else shown
    made = []
    for post in posts:
        graph, start = space.index.graphs[post], space.index.starts[post]
        tokens = np.flatnonzero(shown[start : start + len(graph.nodes) + 1]).tolist()
        text = graph.text or " ".join(node.label for node in graph.nodes)
        made.append(
            Card(
                space.keys[post],
                graph.id or "",
                stretches(text, graph.spans(tokens), space.plausibility.marked(post), length),
                concepts(graph, tokens),
                state.given[post],
                bool(space.training[post]),
                outcome.label(post),
                outcome.firing(post),
            )
        )
    return made


def first(posts: Mask, count: int, *, skip: int = 0) -> list[int]:
    places: list[int] = np.flatnonzero(posts)[skip : skip + count].tolist()
    return places


def concepts(graph: Graph, tokens: Sequence[int]) -> list[str]:
    return graph.words(tokens) if is_abstract(graph) else []


def stretches(
    text: str, by_rule: Sequence[Span], by_people: Sequence[Span] = (), length: int = ON_ITS_OWN
) -> list[Stretch]:
    """Of a longer text, `length` characters from just before its first mark."""
    mark = min((span.start for span in by_rule or by_people), default=0)
    start = max(0, min(mark - length // 4, len(text) - length))
    end = min(len(text), start + length)
    marks = np.zeros((2, end - start), np.bool_)
    for row, spans in zip(marks, (by_rule, by_people), strict=True):
        for span in _joined(text, spans):
            row[max(0, span.start - start) : max(0, span.end - start)] = True
    cuts = np.flatnonzero((marks[:, 1:] != marks[:, :-1]).any(axis=0)) + 1
    parts = [
        Stretch(text[start + left : start + right], *marks[:, left].tolist())
        for left, right in pairwise([0, *cuts.tolist(), end - start])
        if left < right
    ]
    return [Stretch("… ")] * (start > 0) + parts + [Stretch(" …")] * (end < len(text))


def _joined(text: str, spans: Sequence[Span]) -> Iterator[Span]:
    """The spans, and each single space between two of them."""
    yield from spans
    for left, right in pairwise(sorted(spans)):
        if right.start == left.end + 1 and text[left.end] == " ":
            yield Span(left.end, right.start)
