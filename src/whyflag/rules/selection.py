"""Turns words and arcs chosen in a post's graph into patterns, and finds a match's arcs again."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import count
from string import ascii_lowercase
from typing import Literal

from whyflag.rules.errors import RuleError
from whyflag.rules.index import Column
from whyflag.rules.lexer import INVERSE
from whyflag.rules.matcher import RuleMatches
from whyflag.rules.parser import MAX_EDGES
from whyflag.rules.pattern import ANY, Branch, Label, Pattern, operands
from whyflag.syntax.graph import Edge, Graph, Node

# What a chosen word stands for: its lemma, its form, its word class, any word, or other words.
Reading = Literal["lemma", "form", "pos", "any"] | Label


def patterns_of(
    graph: Graph,
    words: Mapping[int, Reading],
    arcs: Iterable[Edge] = (),
    *,
    taken: Collection[str] = (),
) -> list[Pattern]:
    """A pattern for each group of words that the arcs connect. Each fits the graph it came from.

    An arc brings both its words. No variable is among `taken`.
    """
    edges = [edge for edge in dict.fromkeys(arcs) if edge.head]
    readings: dict[int, Reading] = {token: "lemma" for edge in edges for token in edge[:2]}
    readings |= words
    if not all(0 < token <= len(graph.nodes) for token in readings):
        raise RuleError("a chosen word is not in this post; choose the words again")
    if len(edges) > MAX_EDGES:
        raise RuleError(f"a pattern has at most {MAX_EDGES} arcs; choose fewer")
    fresh = (name for name in _variables() if name not in taken)
    names: dict[int, str] = {}

    def grow(token: int) -> Pattern:
        names[token] = next(fresh)
        branches = []
        while edge := next((each for each in edges if token in each[:2]), None):
            edges.remove(edge)
            head, dependent, relation = edge
            # A pattern reads a final `-of` as a reversal, so a graph's own is written as a regex.
            role = Label.of(relation)
            if relation.endswith(INVERSE):
                role = Label(regexes=(relation.removesuffix(INVERSE) + "-o[f]",))
            other = dependent if head == token else head
            branches.append(Branch(role, names.get(other) or grow(other), inverse=head != token))
        return _node(names[token], graph.node(token), readings[token], tuple(branches))

    governed = {edge.dependent for edge in edges}
    # From the heads down, which reads best.
    order = sorted(readings, key=lambda token: (token in governed, token))
    return [grow(token) for token in order if token not in names]


def matched_arcs(found: RuleMatches, post: int, graph: Graph) -> set[Edge]:
    """The edges of a post that a rule's matches run along."""
    relations = Column([edge.relation for edge in graph.edges], relations=True)
    matches, arcs = found.matches(post), set()
    for place, condition in enumerate(found.rule.match):
        for side in operands(condition):
            for head, dependent, relation in side.links:
                ends = side.variables[head], side.variables[dependent]
                pairs = {tuple(map(dict(m.nodes).get, ends)) for m in matches if m.pattern == place}
                fits = relations.test(relation, False, slice(None))
                arcs |= {
                    e for e, fit in zip(graph.edges, fits, strict=True) if fit and e[:2] in pairs
                }
    return arcs


def _node(variable: str, word: Node, reading: Reading, branches: tuple[Branch, ...]) -> Pattern:
    if isinstance(reading, Label):
        return Pattern(variable, reading, branches)
    if reading == "form" and word.form:
        return Pattern(variable, ANY, branches, form=Label.of(word.form))
    if reading == "pos" and word.pos:
        return Pattern(variable, ANY, branches, pos=Label.of(word.pos))
    return Pattern(variable, ANY if reading in ("any", "pos") else Label.of(word.label), branches)


def _variables() -> Iterator[str]:
    yield from ascii_lowercase
    yield from (f"n{number}" for number in count(1))
