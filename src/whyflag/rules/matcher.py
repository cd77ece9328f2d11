"""Runs rules over an index of posts, and reports where they fire and on which words."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from whyflag.decision import NORMAL
from whyflag.rules.errors import MatchLimitError
from whyflag.rules.index import GraphIndex, Ints, Mask
from whyflag.rules.pattern import Condition, Reach, operands
from whyflag.rules.rule import Rule, RuleSet, Shown
from whyflag.rules.search import Search
from whyflag.syntax.graph import Graph
from whyflag.text.post import Span

Found = TypeVar("Found")


class Match(NamedTuple):
    """One way in which `rule.match[pattern]` fits a post. `nodes` pairs variables with tokens."""

    pattern: int
    nodes: tuple[tuple[str, int], ...]
    tokens: tuple[int, ...]
    spans: tuple[Span, ...]


class Firing(NamedTuple):
    """A rule that fires on a post, with its place in the rule set and the words that it shows."""

    place: int
    rule: Rule
    tokens: tuple[int, ...]
    spans: tuple[Span, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "index": self.place,
            "rule": self.rule.name,
            "label": self.rule.label,
            "tokens": list(self.tokens),
            "spans": [list(span) for span in self.spans],
        }


@dataclass(frozen=True, eq=False)
class RuleMatches:
    """What one rule found in an index. Posts are known by their place in it."""

    rule: Rule
    fired: Mask
    excepted: Mask  # where only an exception keeps it from firing
    _search: Search
    _tables: list[Ints]

    def words(self, shown: Shown | None = None) -> dict[int, tuple[int, ...]]:
        """The sorted tokens for each post on which the rule fires; by default, its `evidence`.

        As in POTATO, an operator gives only its first pair. `matches` has the others.
        """
        index, nodes = self._search.index, self.nodes(shown)
        posts = np.flatnonzero(self.fired)
        owners = index.post_of[nodes]
        starts = np.searchsorted(owners, posts).tolist()
        ends = np.searchsorted(owners, posts, side="right").tolist()
        tokens = tuple(index.token_of[nodes].tolist())
        bounds = zip(posts.tolist(), starts, ends, strict=True)
        return {post: tokens[start:end] for post, start, end in bounds}

    def nodes(self, shown: Shown | None = None) -> Ints:
        """The same words, as sorted places among the nodes of the index."""
        if not self._tables:
            return np.empty(0, np.intp)
        nodes = np.sort(np.concatenate(self._shown_nodes(shown or self.rule.evidence)))
        return np.asarray(
            nodes[(np.diff(nodes, prepend=-1) > 0) & self._search.index.is_word[nodes]]
        )

    def matches(self, post: int) -> list[Match]:
        """Each separate match in one post, or none if the rule does not fire there."""
        if not self.fired[post]:
            return []
        index = self._search.index
        search = replace(self._search, among=np.arange(len(index)) == post, every=True)
        found = []
        for place, condition in enumerate(self.rule.match):
            for row in index.token_of[search.find(condition)].tolist():
                nodes = tuple(n for n in zip(condition.variables, row, strict=True) if n[1])
                tokens = tuple(sorted({token for _, token in nodes}))
                found.append(Match(place, nodes, tokens, index.graphs[post].spans(tokens)))
        return found

    def named(self, post: int) -> set[int]:
        """The tokens of all matches in one post, less those that only a wildcard took."""
        if not self.fired[post]:
            return set()
        index = self._search.index
        tables = self.tables(np.arange(len(index)) == post)
        return {t for _, named in tables for t in index.token_of[named.ravel()].tolist() if t}

    def tables(self, posts: Mask) -> list[tuple[Ints, Ints]]:
        """For each pattern, all its matches in these posts, and their columns that name a word."""
        search = replace(self._search, among=self.fired & posts, every=True)
        tables = []
        for condition in self.rule.match:
            naming = {
                n.variable for side in operands(condition) for n in side.nodes if n.names_word
            }
            rows = search.find(condition)
            tables.append((rows, rows[:, [name in naming for name in condition.variables]]))
        return tables

    def _shown_nodes(self, shown: Shown) -> list[Ints]:
        nodes = []
        for condition, rows in zip(self.rule.match, self._tables, strict=True):
            if shown == "first" or isinstance(condition, Reach):
                rows = rows[np.diff(self._search.index.post_of[rows[:, 0]], prepend=-1) > 0]
            if isinstance(shown, tuple):
                rows = rows[:, [name in shown for name in condition.variables]]
            nodes.append(rows.ravel())
        return nodes[:1] if shown == "first" else nodes


@dataclass(frozen=True, eq=False)
class Matches:
    """What a rule set found in an index."""

    index: GraphIndex
    by_rule: tuple[RuleMatches, ...]

    @cached_property
    def matrix(self) -> Mask:
        """Whether each rule fires on each post, with a row for each post."""
        rows = np.array([found.fired for found in self.by_rule], np.bool_)
        return rows.reshape(len(self.by_rule), len(self.index)).T

    def firings(self, shown: Shown | None = None) -> list[list[Firing]]:
        """For each post, the rules that fire on it, in file order."""
        graphs = self.index.graphs
        firings: list[list[Firing]] = [[] for _ in graphs]
        for place, found in enumerate(self.by_rule):
            for post, tokens in found.words(shown).items():
                firings[post].append(Firing(place, found.rule, tokens, graphs[post].spans(tokens)))
        return firings

    @cached_property
    def flags(self) -> Mask:
        """`matrix`, with only the `flag` rules that stand once `allow` rules have had their say."""
        flags = self.matrix & ~self._allowing
        contested = self._contested
        if not contested.any():
            return flags
        # As `standing` does for one post, but for all at once.
        matched, cleared = self.allowed
        for place in np.flatnonzero(flags[contested].any(axis=0)).tolist():
            tables = self.by_rule[place].tables(contested)
            excused = matched.copy()
            for _, named in tables:
                excused[named] = cleared[named]
            for rows, _ in tables:
                left = rows[(self.index.is_word[rows] & ~excused[rows]).any(axis=1)]
                flags[:, place] &= self.index.posts_with(left[:, 0]) | ~contested
        return flags

    @cached_property
    def allowed(self) -> tuple[Mask, Mask]:
        """The nodes that `allow` rules match, and those they name, where a `flag` rule fires."""
        matched, cleared = np.zeros((2, len(self.index.post_of)), np.bool_)
        for place in np.flatnonzero(self._allowing).tolist():
            for rows, named in self.by_rule[place].tables(self._contested):
                matched[rows], cleared[named] = True, True
        return matched, cleared

    @cached_property
    def _allowing(self) -> Mask:
        return np.array([found.rule.action == "allow" for found in self.by_rule], np.bool_)

    @cached_property
    def _contested(self) -> Mask:
        allowed, flagged = (self.matrix[:, some] for some in (self._allowing, ~self._allowing))
        return np.asarray(allowed.any(axis=1) & flagged.any(axis=1))

    def standing(self, post: int) -> dict[int, list[Match]]:
        """By place, what `allow` rules leave of the matches of each `flag` rule that fires."""
        firing = {
            place: self.by_rule[place] for place in np.flatnonzero(self.matrix[post]).tolist()
        }
        allowing = [found for found in firing.values() if found.rule.action == "allow"]
        matched = {t for found in allowing for each in found.matches(post) for t in each.tokens}
        cleared = self.cleared(post)
        # What a wildcard took is excused only where the `flag` rule has a wildcard too.
        return {
            place: uncleared(found.matches(post), cleared | (matched - found.named(post)))
            for place, found in firing.items()
            if found.rule.action == "flag"
        }

    def lifted(self, post: int) -> dict[int, tuple[str, ...]]:
        """By place, each `flag` rule that fires and falls, with the `allow` rules on its words."""
        allowing = [each for each in self.by_rule if each.rule.action == "allow"]
        if not any(each.fired[post] for each in allowing):
            return {}

        def tokens(found: RuleMatches) -> set[int]:
            return {token for match in found.matches(post) for token in match.tokens}

        fallen = (place for place, left in self.standing(post).items() if not left)
        return {
            place: tuple(a.rule.name for a in allowing if tokens(a) & tokens(self.by_rule[place]))
            for place in fallen
        }

    def cleared(self, post: int) -> set[int]:
        """The tokens that `allow` rules name in a post."""
        allowing = (found for found in self.by_rule if found.rule.action == "allow")
        return {token for found in allowing for token in found.named(post)}

    def labels(self) -> list[str]:
        """For each post, the label of the first `flag` rule that stands, or `normal`."""
        labels = [*(found.rule.label for found in self.by_rule), NORMAL]
        with_default = np.column_stack([self.flags, np.ones(len(self.index), np.bool_)])
        return [labels[place] for place in with_default.argmax(axis=1).tolist()]


def uncleared(matches: list[Match], cleared: set[int]) -> list[Match]:
    """A rule's matches that have a word outside `cleared`; none if a pattern loses all its own.

    An `allow` rule excuses its own words only, or it would be a password for the rest of a post.
    """
    left = [match for match in matches if not cleared.issuperset(match.tokens)]
    return left if {each.pattern for each in left} == {each.pattern for each in matches} else []


def match_rule(rule: Rule, index: GraphIndex, *, case_sensitive: bool = False) -> RuleMatches:
    search = Search(index, case_sensitive)
    if not all(map(search.has_words, rule.match)):
        nowhere = np.zeros(len(index), np.bool_)
        return RuleMatches(rule, nowhere, nowhere, search, [])
    fired = np.ones(len(index), np.bool_)
    tables = []
    for condition in rule.match:
        tables.append(_find(rule, condition, replace(search, among=fired)))
        fired = index.posts_with(tables[-1][:, 0])
    matched = fired
    for condition in rule.unless:
        rows = _find(rule, condition, replace(search, among=fired))
        fired = fired & ~index.posts_with(rows[:, 0])
    tables = [rows[fired[index.post_of[rows[:, 0]]]] for rows in tables]
    return RuleMatches(rule, fired, matched & ~fired, search, tables)


def match_rules(rules: RuleSet, posts: GraphIndex | Iterable[Graph]) -> Matches:
    """Match a rule set. Pass an index to reuse it, since building one is much of the work."""
    index = posts if isinstance(posts, GraphIndex) else GraphIndex(posts)
    found = (match_rule(rule, index, case_sensitive=rules.case_sensitive) for rule in rules.rules)
    return Matches(index, tuple(found))


def match_each(rules: RuleSet, graphs: Sequence[Graph]) -> Sequence[list[Firing] | MatchLimitError]:
    """Each post's firings, or the error in their place."""
    return within_limit(lambda some: match_rules(rules, some).firings(), graphs)


def within_limit(
    match: Callable[[Sequence[Graph]], Sequence[Found]], graphs: Sequence[Graph]
) -> Sequence[Found | MatchLimitError]:
    """What `match` gives for each post, or the error, so that one post cannot fail the rest."""
    try:
        return match(graphs)
    except MatchLimitError as error:
        if len(graphs) == 1:
            # Without its traceback, which holds the tables that grew too large.
            return [MatchLimitError(str(error), error.post)]
    middle = len(graphs) // 2
    return [*within_limit(match, graphs[:middle]), *within_limit(match, graphs[middle:])]


def could_fire(rule: Rule, index: GraphIndex, *, case_sensitive: bool = False) -> Mask:
    """Whether each post has every lemma and form that the rule requires.

    Edges, word classes and exceptions play no part. Given graphs with a node for each lemma that a
    word might have, this tells which posts are worth parsing.
    """
    possible = np.ones(len(index), np.bool_)
    nodes = (node for each in rule.match for pattern in operands(each) for node in pattern.nodes)
    for field, label in (test for node in nodes for test in node.tests if test[0] != "pos"):
        column = index.column(field)
        if not column.accepted(label, case_sensitive):
            return np.zeros(len(index), np.bool_)
        words = np.flatnonzero(column.test(label, case_sensitive, slice(None)))
        possible &= index.posts_with(words)
    return possible


def _find(rule: Rule, condition: Condition, search: Search) -> Ints:
    try:
        return search.find(condition)
    except MatchLimitError as error:
        post = search.index.graphs[error.post].id or error.post + 1
        raise MatchLimitError(f"rule {rule.name!r}, post {post!r}: {error}", error.post) from None
