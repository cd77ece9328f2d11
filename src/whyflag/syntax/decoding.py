"""Finds the best tree for a sentence's arc scores (Chu and Liu, 1965; Edmonds, 1967)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from whyflag.syntax.tree import ROOT


def best_tree(scores: NDArray[np.floating]) -> list[int]:
    """Each word's head, counted from one, in the best tree that has exactly one root.

    `scores[dependent, head]` are finite, and the diagonal scores each word as the root.
    """
    greedy = scores.argmax(axis=1).tolist()
    heads = [ROOT if head == word else head + 1 for word, head in enumerate(greedy)]
    if heads.count(ROOT) == 1 and not _find_cycle([ROOT, *heads]):
        return heads

    size = len(scores)
    graph = np.full((size + 1, size + 1), -np.inf)
    graph[1:, 1:] = scores
    np.fill_diagonal(graph, -np.inf)
    # A toll that no tree can earn back makes the best tree use the root only once.
    graph[1:, ROOT] = scores.diagonal().astype(float) - (size * float(np.ptp(scores)) + 1)
    return [int(head) for head in _best_arborescence(graph)[1:]]


def _best_arborescence(graph: NDArray[np.float64]) -> NDArray[np.intp]:
    heads: NDArray[np.intp] = graph.argmax(axis=1)
    cycle = np.array(_find_cycle(heads.tolist()))
    if not len(cycle):
        return heads

    # Merge the cycle into one node, which comes last, and solve that smaller graph.
    rest = np.delete(np.arange(len(graph)), cycle)
    merged = len(rest)
    to_cycle = graph[rest][:, cycle]
    from_cycle = graph[cycle][:, rest] - graph[cycle, heads[cycle]][:, None]
    smaller = np.full((merged + 1, merged + 1), -np.inf)
    smaller[:merged, :merged] = graph[rest][:, rest]
    smaller[:merged, merged] = to_cycle.max(axis=1)
    smaller[merged, :merged] = from_cycle.max(axis=0)
    chosen = _best_arborescence(smaller)

    in_cycle = chosen[:merged] == merged
    heads[rest[~in_cycle]] = rest[chosen[:merged][~in_cycle]]
    heads[rest[in_cycle]] = cycle[to_cycle[in_cycle].argmax(axis=1)]
    heads[cycle[from_cycle[:, chosen[merged]].argmax()]] = rest[chosen[merged]]
    return heads


def _find_cycle(heads: Sequence[int]) -> list[int]:
    """The nodes of one cycle, or none. Node 0 is the root."""
    reached_from = [0] * len(heads)
    for start in range(1, len(heads)):
        node = start
        while node != ROOT and not reached_from[node]:
            reached_from[node] = start
            node = heads[node]
        if reached_from[node] == start:
            cycle = [node]
            while heads[cycle[-1]] != node:
                cycle.append(heads[cycle[-1]])
            return cycle
    return []
