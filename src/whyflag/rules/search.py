"""Finds a pattern in every post of an index at once.

A result is a table with a row for each match and a column for each node of the pattern. It starts
as the candidates for the most specific node and grows by one edge at a time, like a join.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whyflag.rules.errors import MatchLimitError
from whyflag.rules.index import GraphIndex, Ints, Mask, Neighbours
from whyflag.rules.pattern import Condition, Link, Pattern, Reach

# The most partial matches that one post may have, and so the most that are grown in one go.
MAX_MATCHES = 2_000_000


class Step(NamedTuple):
    """Follow `link` from a node that is already placed. `to` may be placed too, closing a cycle."""

    link: Link
    origin: int
    to: int
    closes: bool


def plan(pattern: Pattern) -> tuple[int, list[Step]]:
    """The node to start from and the edges to follow, most specific first, whatever the posts."""
    breadth = [_breadth(node) for node in pattern.nodes]
    seed = breadth.index(min(breadth))
    placed, links, steps = {seed}, list(pattern.links), []
    while links:
        options = [
            Step(link, origin, to, to in placed)
            for link in links
            for origin, to in ((link.dependent, link.head), (link.head, link.dependent))
            if origin in placed
        ]
        step = min(
            options, key=lambda s: (not s.closes, breadth[s.to], s.link.relation.is_wildcard)
        )
        links.remove(step.link)
        placed.add(step.to)
        steps.append(step)
    return seed, steps


def _breadth(node: Pattern) -> tuple[int, int]:
    """A guess at how many words a node accepts, to sort by."""
    words = [(len(label.regexes), len(label.exact)) for key, label in node.tests if key != "pos"]
    return min(words, default=(MAX_MATCHES, -len(node.tests)))


@dataclass(frozen=True)
class Search:
    """A search of an index, or of the posts that `among` marks.

    Unless `every` is set, a match is left out when earlier ones have put each of its words in the
    same role. That keeps a result in proportion to the posts, and loses no word and no first match.
    """

    index: GraphIndex
    case_sensitive: bool = False
    among: Mask | None = None
    every: bool = False

    def find(self, condition: Condition) -> Ints:
        """The matches, ordered by post and then by their words."""
        if not self.has_words(condition):
            return np.empty((0, len(condition.variables)), np.intp)
        if isinstance(condition, Reach):
            return self._pairs(condition)
        seed, steps = plan(condition)
        blocks = self.grow(condition, seed, steps)
        return np.concatenate([self._tidy(rows) if steps else rows for rows in blocks])

    def has_words(self, condition: Condition) -> bool:
        """A quick test without arrays, which spares most rules the search on a few posts."""
        if isinstance(condition, Reach):
            return self.has_words(condition.source) and self.has_words(condition.target)
        for node in condition.nodes:
            for field, label in node.tests:
                if not self.index.column(field).accepted(label, self.case_sensitive):
                    return False
        return True

    def candidates(self, pattern: Pattern, node: int) -> Ints:
        """The words that one node accepts, whatever their edges."""
        if self.among is None:
            return np.flatnonzero(self._fits(pattern, node, slice(None)))
        # Only from the first marked post to the last, so that one post of many costs little.
        posts = np.flatnonzero(self.among)
        bounds = (posts[0], posts[-1] + 1) if len(posts) else (0, 0)
        start, end = np.searchsorted(self.index.post_of, bounds)
        found: Ints = start + np.flatnonzero(self._fits(pattern, node, slice(start, end)))
        return found[self.among[self.index.post_of[found]]]

    def grow(self, pattern: Pattern, seed: int, steps: Sequence[Step]) -> Iterator[Ints]:
        """The rows after these steps, in blocks of whole posts. An unplaced node reads -1."""
        words = self.candidates(pattern, seed)
        rows = np.full((len(words), len(pattern.nodes)), -1, np.intp)
        rows[:, seed] = words
        return self._follow(pattern, rows, steps)

    def _follow(self, pattern: Pattern, rows: Ints, steps: Sequence[Step]) -> Iterator[Ints]:
        if not steps or not len(rows):
            yield rows
            return
        step = steps[0]
        side = self.index.up if step.origin == step.link.dependent else self.index.down
        if side.degree[rows[:, step.origin]].sum() <= MAX_MATCHES:
            yield from self._follow(pattern, self._extend(pattern, rows, step, side), steps[1:])
            return
        posts = self.index.post_of[rows[:, step.origin]]
        if posts[0] == posts[-1]:
            raise MatchLimitError(
                f"a pattern fits in more than {MAX_MATCHES:,} ways; "
                "replace some of its wildcards with words or relations",
                int(posts[0]),
            )
        middle = np.searchsorted(posts, (posts[0] + posts[-1]) // 2, side="right")
        yield from self._follow(pattern, rows[:middle], steps)
        yield from self._follow(pattern, rows[middle:], steps)

    def _extend(self, pattern: Pattern, rows: Ints, step: Step, side: Neighbours) -> Ints:
        place, slot = side.slots(rows[:, step.origin])
        if not step.link.relation.is_wildcard:
            keep = self.index.relations.test(
                step.link.relation, self.case_sensitive, side.edge[slot]
            )
            place, slot = place[keep], slot[keep]
        words = side.other[slot]
        if step.closes:
            closed: Ints = rows[place[rows[place, step.to] == words]]
            return closed
        keep = self._fits(pattern, step.to, words)
        rows, words = rows[place[keep]], words[keep]
        unused = (rows != words[:, None]).all(axis=1)
        rows[:, step.to] = words
        grown: Ints = rows[unused]
        return grown

    def _fits(self, pattern: Pattern, node: int, words: Ints | slice) -> Mask:
        fits = self.index.is_word[words] | (node in pattern.roots)
        for field, label in pattern.nodes[node].tests:
            fits &= self.index.column(field).test(label, self.case_sensitive, words)
        return fits

    def _tidy(self, rows: Ints) -> Ints:
        rows = _sorted(rows)
        if self.every or rows.shape[1] <= 2:
            return rows
        firsts = [np.unique(column, return_index=True)[1] for column in rows.T]
        return rows[np.unique(np.concatenate(firsts))]

    def _pairs(self, reach: Reach) -> Ints:
        """Each match of either side with its nearest partner: all pairs could be quadratic."""
        index = self.index
        left, right = self.find(reach.source), self.find(reach.target)
        shared = index.posts_with(left[:, 0]) & index.posts_with(right[:, 0])
        left, right = (rows[shared[index.post_of[rows[:, 0]]]] for rows in (left, right))
        sources, targets = left[:, reach.source.anchor], right[:, reach.target.anchor]
        sides = [index.up], [index.down]
        back, forth = sides if reach.directed else ([index.up, index.down],) * 2
        to_right = _nearest(targets, back, reach.distance)[sources]
        to_left = _nearest(sources, forth, reach.distance)[targets]
        from_left = np.hstack([left[to_right >= 0], right[to_right[to_right >= 0]]])
        from_right = np.hstack([left[to_left[to_left >= 0]], right[to_left >= 0]])
        return _sorted(np.concatenate([from_left, from_right]))


def _sorted(rows: Ints) -> Ints:
    """The distinct rows in order. Parallel edges lead to the same match twice."""
    rows = rows[np.lexsort(rows.T[::-1])]
    new = np.ones(len(rows), np.bool_)
    new[1:] = (rows[1:] != rows[:-1]).any(axis=1)
    return rows[new]


def _nearest(starts: Ints, sides: list[Neighbours], distance: int | None) -> Ints:
    """For every node, the place in `starts` of the nearest that reaches it, or -1."""
    nearest = np.full(len(sides[0].degree), -1, np.intp)
    frontier, first = np.unique(starts, return_index=True)
    nearest[frontier] = first
    for _ in range(len(nearest) if distance is None else distance):
        if not len(frontier):
            break
        reached = []
        for side in sides:
            place, slot = side.slots(frontier)
            new = nearest[side.other[slot]] < 0
            nodes, first = np.unique(side.other[slot[new]], return_index=True)
            nearest[nodes] = nearest[frontier[place[new][first]]]
            reached.append(nodes)
        frontier = np.concatenate(reached)
    return nearest
