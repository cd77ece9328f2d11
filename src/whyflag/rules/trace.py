"""Says why a rule fires on a post or does not: which part failed, or which exception held."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from whyflag.rules.english import describe_node, describe_pattern, describe_relation
from whyflag.rules.index import GraphIndex, Ints
from whyflag.rules.pattern import Condition, Pattern, Reach, operands
from whyflag.rules.printer import format_pattern
from whyflag.rules.rule import Rule
from whyflag.rules.search import Search, Step, plan
from whyflag.syntax.graph import Graph

_WORDS_SHOWN = 8


@dataclass(frozen=True)
class Finding:
    """How one pattern fared. `tokens` are its words, or those at which the search stuck."""

    condition: Condition
    is_exception: bool
    found: bool
    tokens: tuple[int, ...]
    reason: str

    @property
    def blocks(self) -> bool:
        """Whether this keeps the rule from firing."""
        return self.found == self.is_exception

    def to_dict(self) -> dict[str, Any]:
        return {
            "pattern": format_pattern(self.condition),
            "exception": self.is_exception,
            "found": self.found,
            "tokens": list(self.tokens),
            "reason": self.reason,
        }


@dataclass(frozen=True)
class Trace:
    rule: Rule
    findings: tuple[Finding, ...]
    cleared_by: tuple[str, ...] = ()  # the `allow` rules that make it fall, though it fires

    @property
    def fires(self) -> bool:
        return not any(finding.blocks for finding in self.findings)

    def to_dict(self) -> dict[str, Any]:
        findings = [finding.to_dict() for finding in self.findings]
        return {
            "rule": self.rule.name,
            "fires": self.fires,
            "cleared_by": list(self.cleared_by),
            "findings": findings,
        }


def trace_rule(rule: Rule, post: Graph | GraphIndex, *, case_sensitive: bool = False) -> Trace:
    """Try every part of a rule on one post. An index of that post can be shared among rules."""
    search = Search(post if isinstance(post, GraphIndex) else GraphIndex([post]), case_sensitive)
    parts = [(each, False) for each in rule.match] + [(each, True) for each in rule.unless]
    findings = []
    for condition, is_exception in parts:
        rows = search.find(condition)
        words, reason = (rows, "") if len(rows) else _failure(condition, search)
        reason = reason or f"found {_quoted(rows, search)}"
        findings.append(Finding(condition, is_exception, bool(len(rows)), _tokens(words), reason))
    return Trace(rule, tuple(findings))


def _tokens(nodes: Ints) -> tuple[int, ...]:
    # In an index of one post a node's place is its token.
    return tuple(np.unique(nodes[nodes > 0]).tolist())


def _failure(condition: Condition, search: Search) -> tuple[Ints, str]:
    sides = []
    for pattern in operands(condition):
        sides.append(search.find(pattern).ravel())
        if not len(sides[-1]):
            return _missing_word(pattern, search) or _missing_edge(pattern, search)
    assert isinstance(condition, Reach)
    both = " and ".join(_quoted(side, search) for side in sides)
    return np.concatenate(sides), f"found {both}, but not {describe_pattern(condition)}"


def _missing_word(pattern: Pattern, search: Search) -> tuple[Ints, str] | None:
    for place, node in enumerate(pattern.nodes):
        if len(search.candidates(pattern, place)):
            continue
        graph = search.index.graphs[0]
        # The usual slips: a rule on an inflected form, or on another word class than the parser's.
        for near in (Pattern("w", form=node.label), Pattern("w", node.label)):
            if near.tests and len(words := search.candidates(near, 0)):
                word = graph.node(int(words[0]))
                reading = f'"{word.form or word.label}" has the lemma "{word.label}"'
                reading += f" and the word class {word.pos}" if word.pos else ""
                return words[:1], f"did not find {describe_node(node)}; {reading}"
        return np.empty(0, np.intp), f"did not find {describe_node(node)}"
    return None


def _missing_edge(pattern: Pattern, search: Search) -> tuple[Ints, str]:
    seed, steps = plan(pattern)
    grown = (
        np.concatenate(list(search.grow(pattern, seed, steps[:done])))
        for done in range(len(steps) + 1)
    )
    last = next(grown)
    for step, rows in zip(steps, grown, strict=True):
        if not len(rows):
            stuck = last[:, step.origin]
            return stuck, _explain_step(pattern, step, stuck, search)
        last = rows
    raise AssertionError("a pattern whose every step holds has a match")


def _explain_step(pattern: Pattern, step: Step, stuck: Ints, search: Search) -> str:
    graph = search.index.graphs[0]
    relation, wanted = describe_relation(step.link.relation), describe_node(pattern.nodes[step.to])
    tokens = set(stuck.tolist())
    if step.origin == step.link.head:
        lack = f"has no {relation} that is {wanted}"
        actual = [(e.relation, e.dependent) for e in graph.edges if e.head in tokens]
    else:
        lack = f"is not the {relation} of {wanted}"
        actual = [(f"{e.relation}-of", e.head) for e in graph.edges if e.dependent in tokens]
    edges = [
        f':{role} "{graph.words([token])[0]}"' if token else f":{role} root"
        for role, token in actual[:_WORDS_SHOWN]
    ]
    reason = f"{_quoted(stuck, search)} {lack}"
    return f"{reason}; it has {', '.join(edges)}" if edges else reason


def _quoted(nodes: Ints, search: Search) -> str:
    tokens = _tokens(nodes)
    words = [f'"{word}"' for word in search.index.graphs[0].words(tokens[:_WORDS_SHOWN])]
    return ", ".join(words + ["..."] * (len(tokens) > _WORDS_SHOWN)) or "the root"
