"""Runs rule files on raw posts for the detector: which rules stand, and on which words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple, Self

from whyflag.decision import NORMAL
from whyflag.errors import InputError
from whyflag.rules.disguises import Respelled, Unmasker
from whyflag.rules.errors import RuleError
from whyflag.rules.files import load_rules
from whyflag.rules.index import GraphIndex
from whyflag.rules.lint import warn_of_misfits
from whyflag.rules.matcher import Firing, Matches, match_rule, within_limit
from whyflag.rules.parsing import CasedRule, graphs_to_match
from whyflag.rules.rule import Rule
from whyflag.syntax.graph import Graph
from whyflag.syntax.words import refuse_wordy
from whyflag.text.post import Post, Span

RuleWords = Literal["first", "all", "named"]

# The parser cuts "don't", "gonna" and "you're" in two. Evidence is whole words.
_CUT_BEFORE = re.compile(r"(?<=\w)['’]?\w")
_CUT_AFTER = re.compile(r"(?<=\w)\w")


class Hit(NamedTuple):
    """A rule with the words that it shows, at least one, among all that it `matched`."""

    rule: Rule
    spans: frozenset[Span]
    matched: frozenset[Span]


class Findings(NamedTuple):
    """The `flag` rules that stand and the `allow` rules that clear words, each in file order."""

    flags: tuple[Hit, ...] = ()
    allows: tuple[Hit, ...] = ()
    lifted: bool = False  # whether an `allow` rule made a `flag` rule fall
    excepted: frozenset[Rule] = frozenset()  # the rules that only an exception stopped

    def cleared(self) -> set[int]:
        """The offsets of all the characters that are allowed."""
        return {at for hit in self.allows for span in hit.spans for at in range(*span)}


class RuleFinder:
    """Safe to share between threads. What it finds in a post never depends on other posts."""

    def __init__(
        self, rules: Sequence[CasedRule], *, unmask: bool = True, threads: int | None = None
    ) -> None:
        self._rules = rules
        self._places = {cased.rule: place for place, cased in enumerate(rules)}
        self._unmasker = Unmasker(self._places) if unmask else None
        self._threads = threads
        self._words: RuleWords | None = None
        self.labels = tuple(dict.fromkeys(r.label for r in self._places if r.action == "flag"))

    @classmethod
    def load(
        cls, files: Iterable[str | Path], *, unmask: bool = True, threads: int | None = None
    ) -> Self:
        """Several files act as one, in the order given."""
        rules = []
        for file in files:
            loaded = load_rules(file)
            warn_of_misfits(loaded, file)
            for rule in loaded.rules:
                if (rule.action, rule.label) == ("flag", NORMAL):
                    raise RuleError(
                        f"{file}, rule {rule.name!r}: a post cannot be flagged as {NORMAL}; "
                        'to clear its words, add a line action = "allow"'
                    )
                rules.append(CasedRule(rule, loaded.case_sensitive))
        return cls(list(dict.fromkeys(rules)), unmask=unmask, threads=threads)

    def showing(self, words: RuleWords) -> Self:
        """This finder, with these words of each `flag` rule in place of its own `evidence`."""
        finder = copy(self)
        finder._words = words
        return finder

    def find(
        self, posts: Sequence[Post], *, contested: Sequence[bool]
    ) -> list[Findings | InputError]:
        """`contested` marks the posts that a model flags, where an `allow` alone can matter."""
        found = self._as_written(posts, contested)
        if self._unmasker is None:
            return found
        disguised = {
            at: plain
            for at, post in enumerate(posts)
            if isinstance(found[at], Findings) and (plain := self._unmasker.respell(post.text))
        }
        again = self._as_written(
            [Post(plain.text, posts[at].id) for at, plain in disguised.items()],
            [contested[at] for at in disguised],
        )
        for (at, plain), unmasked in zip(disguised.items(), again, strict=True):
            if isinstance(unmasked, InputError):
                found[at] = unmasked
            elif isinstance(written := found[at], Findings):
                found[at] = self._joined(written, unmasked, plain)
        return found

    def _as_written(
        self, posts: Sequence[Post], contested: Sequence[bool]
    ) -> list[Findings | InputError]:
        found: list[Findings | InputError] = [Findings()] * len(posts)
        posts = list(posts)
        refused = {at: error for at, post in enumerate(posts) if (error := _refusal(post))}
        for at in refused:
            posts[at] = Post("")
        if posts:
            rules, graphs = graphs_to_match(self._rules, posts, contested, threads=self._threads)
            match = partial(_match, rules, self._words)
            matched = within_limit(match, list(graphs.values())) if graphs else ()
            for at, findings in zip(graphs, matched, strict=True):
                found[at] = findings
        return [refused.get(at, findings) for at, findings in enumerate(found)]

    def _joined(self, written: Findings, unmasked: Findings, plain: Respelled) -> Findings:
        """Add what rests on a disguised word. Only a disguised exception takes anything away."""

        def added(hits: Iterable[Hit], cleared: set[int]) -> Iterator[Hit]:
            for rule, spans, matched in hits:
                changed = (plain.original(span) for span in matched if plain.changed(span))
                if any(span.start not in cleared for span in changed):
                    yield Hit(rule, *(frozenset(map(plain.original, s)) for s in (spans, matched)))

        def in_order(*hits: Hit) -> tuple[Hit, ...]:
            by_rule: dict[Rule, Hit] = {}
            for hit in sorted(hits, key=lambda hit: self._places[hit.rule]):
                _, spans, matched = by_rule.get(hit.rule, hit)
                by_rule[hit.rule] = Hit(hit.rule, spans | hit.spans, matched | hit.matched)
            return tuple(by_rule.values())

        kept = (hit for hit in written.flags if hit.rule not in unmasked.excepted)
        return Findings(
            in_order(*kept, *added(unmasked.flags, written.cleared())),
            in_order(*written.allows, *added(unmasked.allows, set())),
            written.lifted or unmasked.lifted,
        )


def _refusal(post: Post) -> InputError | None:
    try:
        refuse_wordy(post.text)
    except InputError as error:
        return InputError(f"post {post.id!r}: {error}" if post.id else str(error))
    return None


def _match(
    rules: Sequence[CasedRule], words: RuleWords | None, graphs: Sequence[Graph]
) -> list[Findings]:
    index = GraphIndex(graphs)
    by_rule = (match_rule(rule, index, case_sensitive=cased) for rule, cased in rules)
    matches = Matches(index, tuple(by_rule))
    shown = matches.firings("all" if words == "named" else words)
    if words == "named":
        shown = [
            [f._replace(tokens=tuple(matches.by_rule[f.place].named(post))) for f in firings]
            for post, firings in enumerate(shown)
        ]
    both = zip(shown, matches.firings("all"), strict=True)
    return [_findings(matches, post, *firings) for post, firings in enumerate(both)]


def _findings(matches: Matches, post: int, shown: list[Firing], whole: list[Firing]) -> Findings:
    graph = matches.index.graphs[post]
    allowed = {
        f.rule: matches.by_rule[f.place].named(post) for f in shown if f.rule.action == "allow"
    }
    allows = tuple(_hit(rule, graph, tokens, tokens) for rule, tokens in allowed.items() if tokens)
    matched = {f.place: set(f.tokens) for f in whole if f.rule.action == "flag"}
    if allowed and matched:
        cleared = set().union(*allowed.values())
        for place, left in matches.standing(post).items():
            matched[place] = {token for match in left for token in match.tokens} - cleared
    flags = tuple(
        # The words that a rule would show may all be in a match that fell.
        _hit(firing.rule, graph, tokens.intersection(firing.tokens) or tokens, tokens)
        for firing in shown
        if (tokens := matched.get(firing.place))
    )
    excepted = frozenset(found.rule for found in matches.by_rule if found.excepted[post])
    return Findings(flags, allows, len(flags) < len(matched), excepted)


def _hit(rule: Rule, graph: Graph, shown: set[int], matched: set[int]) -> Hit:
    return Hit(rule, *(frozenset(_whole_word(graph, t) for t in each) for each in (shown, matched)))


def _whole_word(graph: Graph, token: int) -> Span:
    (span,) = graph.spans([token])
    first = token - bool(_CUT_BEFORE.match(graph.text, span.start))
    last = token + bool(_CUT_AFTER.match(graph.text, span.end))
    head, tail = graph.spans([first, last])
    return Span(head.start, tail.end)
