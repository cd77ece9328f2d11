"""Parses only the posts on which a parse could change what rules find.

A post's words are known without the parser, and so is every lemma that each could get.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from threading import Lock
from typing import NamedTuple

import numpy as np

from whyflag.rules.index import GraphIndex, Mask
from whyflag.rules.matcher import could_fire
from whyflag.rules.rule import Rule
from whyflag.syntax.graph import Graph, Node, to_graph
from whyflag.syntax.lemmas import possible_lemmas
from whyflag.syntax.tree import Parser
from whyflag.syntax.words import split_words
from whyflag.text.post import Post

_LONGEST_REMEMBERED = 64
_LOADING = Lock()


class CasedRule(NamedTuple):
    """A rule with its file's setting, so that the rules of several files can stand in one list."""

    rule: Rule
    case_sensitive: bool


class Unparsed:
    """What can be told about posts from their words alone."""

    def __init__(self, posts: Sequence[Post]) -> None:
        self._posts = posts
        self._spans = [split_words(post.text) for post in posts]
        self._words = [
            [_candidates(post.text[start:end]) for start, end in spans]
            for post, spans in zip(posts, self._spans, strict=True)
        ]
        self._index = GraphIndex(Graph(tuple(chain.from_iterable(words))) for words in self._words)
        # The places of the nodes that are a further lemma of the word before them.
        further = [node is not word[0] for words in self._words for word in words for node in word]
        self._further = np.flatnonzero(self._index.is_word)[np.array(further, np.bool_)]

    def could_fire(self, cased: CasedRule) -> Mask:
        return could_fire(cased.rule, self._index, case_sensitive=cased.case_sensitive)

    def in_doubt(self, cased: CasedRule) -> Mask:
        """Where a rule needs the parse. One on `see` does for "saw", which may be a noun."""
        doubt = np.full(len(self._index), cased.rule.needs_parse)
        if not cased.rule.needs_parse:
            for pattern in cased.rule.patterns:
                fits = self._index.column("label").test(
                    pattern.label, cased.case_sensitive, slice(None)
                )
                differ = fits[self._further] != fits[self._further - 1]
                doubt |= self._index.posts_with(self._further[differ])
        return doubt

    def graph(self, place: int) -> Graph:
        """A post's words, with no edges. Where no rule is in doubt, any of their lemmas will do."""
        words = zip(self._words[place], self._spans[place], strict=True)
        nodes = tuple(Node(word[0].label, "", word[0].form, span) for word, span in words)
        return Graph(nodes, (), self._posts[place].text, self._posts[place].id)


def graphs_to_match(
    rules: Sequence[CasedRule],
    posts: Sequence[Post],
    contested: Sequence[bool],
    *,
    threads: int | None = None,
) -> tuple[list[CasedRule], dict[int, Graph]]:
    """The rules that could matter, and by place the graphs of the posts on which they could.

    An `allow` rule matters only beside a `flag` rule, or on a post that is `contested` already.
    """
    unparsed = Unparsed(posts)
    possible = [(cased, where) for cased in rules if (where := unparsed.could_fire(cased)).any()]
    at_stake = np.array(contested, np.bool_)
    for cased, where in possible:
        if cased.rule.action == "flag":
            at_stake |= where
    wanted, doubtful = np.zeros((2, len(posts)), np.bool_)
    for cased, where in possible:
        wanted |= where & at_stake
        doubtful |= where & at_stake & unparsed.in_doubt(cased)

    graphs = {at: unparsed.graph(at) for at in np.flatnonzero(wanted & ~doubtful).tolist()}
    if places := np.flatnonzero(doubtful).tolist():
        with _LOADING:
            parser = _parser(threads)
        graphs.update(
            zip(places, map(to_graph, parser.parse(posts[at] for at in places)), strict=True)
        )
    return [cased for cased, _ in possible], graphs


def _candidates(form: str) -> tuple[Node, ...]:
    return _remembered(form) if len(form) <= _LONGEST_REMEMBERED else _nodes(form)


def _nodes(form: str) -> tuple[Node, ...]:
    return tuple(Node(lemma, form=form) for lemma in sorted(possible_lemmas(form)))


_remembered = lru_cache(maxsize=30_000)(_nodes)


@cache
def _parser(threads: int | None) -> Parser:
    from whyflag.syntax.parser import UDParser

    return UDParser(threads=threads)
