"""Proposes exceptions that would keep a rule off one post, ranked by what else they change."""

from typing import NamedTuple

import numpy as np

from whyflag.rules.index import GraphIndex, Mask
from whyflag.rules.learning.words import FUNCTION_CLASSES, is_usable
from whyflag.rules.matcher import RuleMatches
from whyflag.rules.pattern import Pattern, operands
from whyflag.rules.search import Search
from whyflag.rules.selection import patterns_of

# Of a long post, only the words nearest to the match are tried.
_WORDS_TRIED = 40
_NEGATIONS = {"not", "no", "never"}


class ProposedException(NamedTuple):
    """With this exception, a rule lets go of `mended` wrong posts and `broken` right ones."""

    pattern: Pattern
    mended: int
    broken: int


def propose_exceptions(
    found: RuleMatches,
    post: int,
    index: GraphIndex,
    right: Mask,
    wrong: Mask,
    *,
    case_sensitive: bool = False,
    count: int = 4,
) -> list[ProposedException]:
    """Words of the post, and its arcs at the matched words, that do more good than harm.

    `right` and `wrong` mark the posts to count. Of equals, an arc comes before a word, which
    would stop the rule wherever it stood.
    """
    graph = index.graphs[post]
    matches = found.matches(post)
    matched = {token for match in matches for token in match.tokens}
    if not matched:
        return []

    def is_telling(token: int) -> bool:
        word = graph.node(token)
        is_content = word.pos not in FUNCTION_CLASSES or word.label.lower() in _NEGATIONS
        return is_content and is_usable(word.label)

    first = min(matched)
    others = (t for t in range(1, len(graph.nodes) + 1) if t not in matched and is_telling(t))
    near = sorted(others, key=lambda token: abs(token - first))[:_WORDS_TRIED]
    # What the rule names is kept; what a wildcard took is as good a clue as any other word.
    named = found.named(post)
    clues = {*near, *(matched - named)}
    arcs = [e for e in graph.edges if {*e[:2]} & matched and {*e[:2]} & clues and e.head]
    # A word that the rule names stands for all that the rule would take in its place.
    labels = [
        {node.variable: node.label for side in operands(each) for node in side.nodes}
        for each in found.rule.match
    ]
    taken = {t: labels[m.pattern][variable] for m in matches for variable, t in m.nodes}
    own = {token: label for token, label in taken.items() if not label.takes_any_word}
    candidates = [
        patterns_of(graph, {end: own[end] for end in arc[:2] if end in own}, [arc])[0]
        for arc in arcs[:_WORDS_TRIED]
    ]
    candidates += [patterns_of(graph, {token: "lemma"})[0] for token in near]

    search = Search(index, case_sensitive, among=found.fired & (right | wrong))
    proposals = []
    for pattern in dict.fromkeys(candidates):
        stopped = index.posts_with(search.find(pattern)[:, 0])
        mended, broken = (int(np.count_nonzero(stopped & posts)) for posts in (wrong, right))
        if mended > broken or not broken:
            proposals.append(ProposedException(pattern, mended, broken))
    return sorted(proposals, key=lambda each: each.broken - each.mended)[:count]
