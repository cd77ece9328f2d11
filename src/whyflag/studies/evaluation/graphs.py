"""Ties a graph's nodes to a post's words, and deletes nodes without parsing again."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from whyflag.metrics.arrays import Bools
from whyflag.studies.evaluation.words import words_under
from whyflag.syntax.graph import Edge, Graph
from whyflag.syntax.lemmas import possible_lemmas
from whyflag.syntax.tree import ROOT
from whyflag.text.post import Span


def words_by_node(graph: Graph, text: str, words: Sequence[Span]) -> list[list[int]]:
    """For each node, the places of its words.

    A supplied graph has no offsets, so a node stands for the words that have its label as their
    lemma: one each, in order, where there are as many nodes as words.
    """
    spans = [node.span for node in graph.nodes if node.span]
    if len(spans) == len(graph.nodes):
        return [list(range(first, last)) for first, last in words_under(words, spans)]
    by_lemma = defaultdict(list)
    for at, form in enumerate(text[start:end] for start, end in words):
        for lemma in {each.casefold() for each in (form, *possible_lemmas(form))}:
            by_lemma[lemma].append(at)
    labels = [node.label.casefold() for node in graph.nodes]
    in_turn = {k: iter(by_lemma[k]) for k, n in Counter(labels).items() if n == len(by_lemma[k])}
    return [[next(in_turn[label])] if label in in_turn else by_lemma[label] for label in labels]


def keeping(graph: Graph, kept: Bools) -> Graph:
    """The graph with only these nodes, and the edges between them."""
    old = (np.flatnonzero(kept) + 1).tolist()
    new = {ROOT: ROOT} | {token: number for number, token in enumerate(old, 1)}
    edges = (
        Edge(new[head], new[dependent], relation)
        for head, dependent, relation in graph.edges
        if head in new and dependent in new
    )
    return graph._replace(nodes=tuple(map(graph.node, old)), edges=tuple(edges))
