"""Mines the subgraphs of up to three nodes that recur in a corpus. Labels play no part.

Each is a centre with up to two arms. That covers a word, an edge, a chain and a fork.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from whyflag.rules.index import GraphIndex, Ints, Mask, Neighbours
from whyflag.rules.learning.occurrences import Occurrences
from whyflag.rules.learning.words import Words, encode
from whyflag.rules.lexer import INVERSE
from whyflag.rules.pattern import ANY, Branch, Label, Pattern
from whyflag.syntax.graph import ROOT_LABEL

# The columns of `Subgraphs.parts`. An arm is a direction, a relation and a word.
CENTRE = 0
ARMS = ((1, 2, 3), (4, 5, 6))
WORD_COLUMNS = [CENTRE, *(word for _, _, word in ARMS)]
# As a word or a relation, any; as a direction, no arm. As an index it reads a table's last place.
OPEN = -1
DOWN, UP = 0, 1


class Subgraphs:
    """`parts` has a row for each subgraph in at least `support` posts; `found` says in which."""

    def __init__(self, index: GraphIndex, *, nodes: int = 3, support: int = 3) -> None:
        self.index, self._support = index, support
        self._everywhere = np.ones(len(index), np.bool_)
        self.words = Words(index)
        self.relations, self._relation_of = encode(
            [edge.relation for graph in index.graphs for edge in graph.edges]
        )
        parts, items, posts, count = [], [], [], 0
        for at, columns in self._embeddings(nodes):
            rows, found = self._recurring(at, columns)
            parts.append(rows)
            items.append(found.items + count)
            posts.append(found.posts)
            count += len(rows)
        self.parts: Ints = np.concatenate(parts)
        self.found = Occurrences(np.concatenate(items), np.concatenate(posts))

    @cached_property
    def size(self) -> Ints:
        """The number of nodes in each subgraph."""
        arms: Ints = (self.parts[:, [direction for direction, _, _ in ARMS]] != OPEN).sum(axis=1)
        return 1 + arms

    @cached_property
    def writable(self) -> Mask:
        """False for a relation that means something else in a pattern: `root`, or any `...-of`."""
        plain = (name != ROOT_LABEL and not name.endswith(INVERSE) for name in self.relations)
        fine = np.array([*plain, True])
        return np.asarray(fine[self.parts[:, [relation for _, relation, _ in ARMS]]].all(axis=1))

    def count(self, words: Mask) -> Ints:
        """How many of each subgraph's nodes hold one of these words."""
        counts: Ints = np.append(words, False)[self.parts[:, WORD_COLUMNS]].sum(axis=1)
        return counts

    def siblings(self, subgraph: int, column: int) -> Mask:
        """The subgraphs that differ from this one only by the word in a column."""
        equal = self.parts == self.parts[subgraph]
        word, is_form = self.parts[:, column], self.words.is_form
        equal[:, column] = (word != OPEN) & (is_form[word] == is_form[word[subgraph]])
        return np.asarray(equal.all(axis=1))

    def pattern(self, siblings: Sequence[int]) -> Pattern:
        """The pattern that fits wherever one of these subgraphs is."""
        rows = self.parts[list(siblings)]

        def label(column: int, names: list[str]) -> Label:
            codes = dict.fromkeys(rows[:, column].tolist())
            return ANY if OPEN in codes else Label.of(*(names[code] for code in codes))

        if self.count(self.words.is_form)[siblings[0]]:
            return Pattern("a", form=label(CENTRE, self.words.names))
        branches = (
            Branch(
                label(relation, self.relations),
                Pattern(variable, label(word, self.words.names)),
                inverse=bool(rows[0, direction] == UP),
            )
            for variable, (direction, relation, word) in zip("bc", ARMS, strict=True)
            if rows[0, direction] != OPEN
        )
        return Pattern("a", label(CENTRE, self.words.names), tuple(branches))

    def _embeddings(self, nodes: int) -> Iterator[tuple[Ints, list[Ints]]]:
        """For each shape, every place where it fits: the centre's node, and the parts there."""
        word, form = self._common(self.words.of_node), self._common(self.words.form_of_node)
        for single in (word, form):
            at = np.flatnonzero(single != OPEN)
            yield at, [single[at]]
        if nodes < 2:
            return
        at, other, direction, relation = self._arms()
        arms = np.stack([at, other, word[at], direction, relation, word[other]])
        at, _, centre, direction, relation, end = arms[:, arms[2] != OPEN]
        anything = np.full(len(at), OPEN)
        # Seen from its head only, or each edge between two words would be mined twice.
        whole = (end != OPEN) & (direction == DOWN)
        yield at[whole], [part[whole] for part in (centre, direction, relation, end)]
        yield at[whole], [part[whole] for part in (centre, direction, anything, end)]
        yield at, [centre, direction, relation, anything]
        if nodes < 3:
            return
        first, second = self._pairs(arms[:, arms[5] != OPEN])
        at, centre, both = first[0], first[2], [*first[3:], *second[3:]]
        yield at[centre != OPEN], [part[centre != OPEN] for part in (centre, *both)]
        yield at, [np.full(len(at), OPEN), *both]

    def _common(self, word: Ints) -> Ints:
        """The word at each node, or OPEN where it is too rare or unfit for a rule."""
        at = np.flatnonzero(np.append(self.words.usable, False)[word])
        found = Occurrences.of(word[at], self.index.post_of[at])
        common = found.frequent(self._everywhere, self._support).items
        return np.where(np.isin(word, common), word, OPEN)

    def _arms(self) -> Ints:
        """Each edge between two words from both ends: node, other node, direction and relation."""
        index = self.index
        sides = []
        for direction, side in ((DOWN, index.down), (UP, index.up)):
            at = np.repeat(np.arange(len(side.degree)), side.degree)
            relation = self._relation_of[side.edge]
            sides.append([at, side.other, np.full(len(at), direction), relation])
        arms = np.concatenate(sides, axis=1)
        at, other, _, relation = arms
        arms = arms[:, index.is_word[at] & index.is_word[other] & (at != other)]
        return np.asarray(arms[:, np.argsort(arms[0], kind="stable")])

    def _pairs(self, arms: Ints) -> tuple[Ints, Ints]:
        """Every two arms of one node that lead to different nodes, in one order."""
        kind = _pack(list(arms[3:]))
        common = Occurrences.of(kind, self.index.post_of[arms[0]])
        keep = np.isin(kind, common.frequent(self._everywhere, self._support).items)
        arms, kind = arms[:, keep], kind[keep]
        degree = np.bincount(arms[0], minlength=len(self.index.post_of))
        grouped = Neighbours(np.cumsum(degree) - degree, degree, kind, arms[1])
        first, second = grouped.slots(arms[0])
        keep = (kind[first] <= kind[second]) & (arms[1, first] != arms[1, second])
        return arms[:, first[keep]], arms[:, second[keep]]

    def _recurring(self, at: Ints, columns: list[Ints]) -> tuple[Ints, Occurrences]:
        """The distinct rows of parts that enough posts hold, and those posts."""
        _, first, kind = np.unique(_pack(columns), return_index=True, return_inverse=True)
        found = Occurrences.of(kind, self.index.post_of[at])
        found = found.frequent(self._everywhere, self._support)
        kept, items = np.unique(found.items, return_inverse=True)
        rows = np.full((len(kept), 1 + 3 * len(ARMS)), OPEN, np.intp)
        rows[:, : len(columns)] = np.column_stack([column[first[kept]] for column in columns])
        return rows, Occurrences(items, found.posts)


def _pack(columns: list[Ints]) -> Ints:
    """One number for each row, in the rows' own order, since numbers sort far faster."""
    packed = np.zeros(len(columns[0]), np.intp)
    for column in columns:
        span = int(column.max(initial=0)) - OPEN + 1
        if (int(packed.max(initial=0)) + 1) * span > np.iinfo(np.intp).max:
            packed = np.unique(packed, return_inverse=True)[1]
        packed = packed * span + column - OPEN
    return packed
