"""The matcher against brute force, and against inputs that could hang it."""

import re
from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.rules import (
    Branch,
    GraphIndex,
    Label,
    MatchLimitError,
    Pattern,
    Reach,
    Rule,
    RuleSet,
    match_rule,
    search,
)
from whyflag.rules.matcher import could_fire, match_each
from whyflag.rules.pattern import ANY
from whyflag.rules.trace import trace_rule
from whyflag.syntax.graph import Edge, Graph, Node

labels = st.sampled_from([ANY, ANY, Label.of("a"), Label.of("b", "ab"), Label(regexes=("a.?",))])
names = st.sampled_from(["a", "A", "b", "ab"])


@st.composite
def graphs(draw):
    nodes = draw(st.lists(st.builds(Node, names, form=names), min_size=1, max_size=5))
    token = st.integers(1, len(nodes))
    edges = draw(st.lists(st.builds(Edge, token, token, names), min_size=len(nodes), max_size=12))
    return Graph(tuple(nodes), tuple(edges))


@st.composite
def patterns(draw, most=4):
    size = draw(st.integers(1, most))
    branches = [[] for _ in range(size)]
    if draw(st.integers(0, 3)) == 0:
        ends = draw(st.tuples(*[st.integers(0, size - 1)] * 2))
        branches[ends[0]].append(Branch(draw(labels), f"n{ends[1]}", draw(st.booleans())))
    for number in reversed(range(size)):
        form = draw(st.sampled_from([ANY, ANY, ANY, Label.of("a")]))
        node = Pattern(f"n{number}", draw(labels), tuple(branches[number]), form=form)
        if number:
            parent = draw(st.integers(0, number - 1))
            branches[parent].append(Branch(draw(labels), node, draw(st.booleans())))
    return node


operators = st.builds(Reach, patterns(2), patterns(2), st.none() | st.integers(0, 2)) | st.builds(
    Reach, patterns(2), patterns(2), directed=st.just(False)
)


def accepts(label, value, flags):
    return bool(re.fullmatch("|".join(label.words + label.regexes), value, flags))


def brute_force(condition, graph, flags):
    if isinstance(condition, Reach):
        return [
            a + b
            for a in brute_force(condition.source, graph, flags)
            for b in brute_force(condition.target, graph, flags)
            if b[condition.target.anchor] in reached(condition, graph, a[condition.source.anchor])
        ]
    return [
        row
        for row in permutations(range(1, len(graph.nodes) + 1), len(condition.nodes))
        if all(
            accepts(node.label, word.label, flags) and accepts(node.form, word.form, flags)
            for node, word in zip(condition.nodes, map(graph.node, row), strict=True)
        )
        and all(
            any(e[:2] == (row[a], row[b]) and accepts(role, e.relation, flags) for e in graph.edges)
            for a, b, role in condition.links
        )
    ]


def reached(reach, graph, start):
    arcs = [edge[:2] for edge in graph.edges]
    arcs += [] if reach.directed else [arc[::-1] for arc in arcs]
    seen = {start}
    for _ in range(len(graph.nodes) if reach.distance is None else reach.distance):
        seen |= {b for a, b in arcs if a in seen}
    return seen


def roles(rows):
    return {pair for row in rows for pair in enumerate(row)}


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.lists(graphs(), min_size=1, max_size=4),
    patterns() | operators,
    st.lists(patterns() | operators, max_size=1),
    st.booleans(),
)
def test_equals_brute_force(posts, condition, unless, case_sensitive):
    flags = 0 if case_sensitive else re.IGNORECASE
    rule = Rule(name="r", label="x", match=(condition,), unless=tuple(unless))
    index = GraphIndex(posts)
    found = match_rule(rule, index, case_sensitive=case_sensitive)
    for place, graph in enumerate(posts):
        vetoed = any(brute_force(each, graph, flags) for each in unless)
        expected = [] if vetoed else brute_force(condition, graph, flags)
        rows = [tuple(token for _, token in match.nodes) for match in found.matches(place)]
        assert found.fired[place] == bool(expected)
        assert trace_rule(rule, graph, case_sensitive=case_sensitive).fires == bool(expected)
        if not expected:
            continue
        assert could_fire(rule, index, case_sensitive=case_sensitive)[place]
        assert set(found.words("first")[place]) == set(rows[0])
        if isinstance(condition, Reach):
            assert set(rows) <= set(expected) and roles(rows) == roles(expected)
        else:
            assert rows == expected
            assert set(found.words()[place]) == {token for row in expected for token in row}
            assert set(found.words(("n0",))[place]) == {row[0] for row in expected}


def star(width):
    edges = (Edge(1, token, "dep") for token in range(2, width + 2))
    return Graph((Node("la"),) * (width + 1), tuple(edges))


def test_many_wildcards_on_a_wide_node_fail_that_post_alone(rule):
    greedy = rule("(a / .*" + " :.* .*" * 6 + ")")
    with pytest.raises(MatchLimitError, match=r"rule 'r', post 2: .* wildcards"):
        match_rule(greedy, GraphIndex([star(6), star(200)]))
    first, second, third = match_each(RuleSet((greedy,)), [star(6), star(200), star(5)])
    assert first[0].tokens == tuple(range(1, 8))
    assert isinstance(second, MatchLimitError)
    assert third == []


def test_the_limit_is_for_each_post_not_for_the_batch(rule, monkeypatch):
    monkeypatch.setattr(search, "MAX_MATCHES", 20)
    found = match_rule(rule("(a / .* :dep .* :dep .*)"), GraphIndex([star(4), star(1)] * 20))
    assert found.words() == dict.fromkeys(range(0, 40, 2), (1, 2, 3, 4, 5))


def test_operators_are_not_quadratic(rule):
    found = match_rule(rule("undirected((a / la), (b / la))"), GraphIndex([star(200_000)]))
    assert found.fired.all()


def test_a_regex_that_would_backtrack_for_ever(rule):
    posts = [Graph((Node("a" * 1_000_000 + end),)) for end in "!b"]
    assert match_rule(rule("(w / (a+)+b)"), GraphIndex(posts)).fired.tolist() == [False, True]


def test_words_do_not_depend_on_other_posts(rule, post):
    first = replace(rule("(a / .* :.* .* :.* .*)"), evidence="first")
    alone = match_rule(first, GraphIndex([post])).words()[0]
    assert match_rule(first, GraphIndex([star(9), post])).words()[1] == alone == (2, 3, 5)
