import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.rules import GraphIndex, Rule, format_pattern, match_rule, parse_pattern
from whyflag.rules.learning import Settings, Subgraphs
from whyflag.rules.learning.drafts import Drafter
from whyflag.rules.learning.greedy import Stakes
from whyflag.syntax.graph import Edge, Graph, Node

WORDS = ["cat", "Cat", "dog", "b", "a.*", "café", "cafe\u0301", "root", "!", "x|y"]
RELATIONS = ["obj", "OBJ", "nmod:poss", "root", "consist-of"]


@st.composite
def graphs(draw):
    """With cycles, loops, parallel edges and edges from the hidden root."""
    nodes = draw(st.lists(st.sampled_from(WORDS).map(Node), max_size=5))
    if not nodes:
        return Graph(())
    edge = st.builds(
        Edge, st.integers(0, len(nodes)), st.integers(1, len(nodes)), st.sampled_from(RELATIONS)
    )
    return Graph(tuple(nodes), tuple(draw(st.lists(edge, max_size=6))))


def as_saved(patterns):
    return tuple(parse_pattern(format_pattern(pattern)) for pattern in patterns)


def fired(index, match, unless=()):
    rule = Rule(name="r", label="x", match=as_saved(match), unless=as_saved(unless))
    return np.flatnonzero(match_rule(rule, index).fired).tolist()


def patterns(subgraphs):
    return {format_pattern(subgraphs.pattern([each])) for each in range(len(subgraphs.parts))}


@settings(max_examples=80, deadline=None, derandomize=True)
@given(st.lists(graphs(), max_size=6), st.integers(1, 2))
def test_a_subgraph_is_counted_in_the_posts_where_the_matcher_finds_it(posts, support):
    subgraphs = Subgraphs(GraphIndex(posts + posts[:2]), support=support)
    for each in np.flatnonzero(subgraphs.writable):
        counted = subgraphs.found.posts_of(each).tolist()
        assert counted == fired(subgraphs.index, [subgraphs.pattern([each])])
        assert len(counted) >= support


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(graphs(), st.booleans()), min_size=6, max_size=14))
def test_a_draft_covers_the_posts_on_which_its_rule_fires(rows):
    posts, positive = zip(*rows * 6, strict=True)
    subgraphs, positive = Subgraphs(GraphIndex(posts)), np.array(positive)
    drafter = Drafter(subgraphs, positive, Settings())
    stakes = Stakes(positive, np.ones(len(posts)), 0.6, 0)
    while best := drafter.best(stakes):
        draft = drafter.widened(best, stakes)
        rule = drafter.rule(draft, name="r", label="x", description="")
        counted = drafter.posts(draft)
        assert np.flatnonzero(counted).tolist() == fired(subgraphs.index, rule.match, rule.unless)
        stakes = stakes.within(~counted)


def test_words_edges_chains_and_forks_are_mined(corpus):
    subgraphs, _ = corpus((3, "x", "(c / chase :nsubj (d / dog) :obj (t / cat :amod (b / big)))"))
    assert patterns(subgraphs) >= {
        "(a / dog)",
        "(a / chase :obj (b / cat))",
        "(a / chase :.* (b / cat))",
        "(a / cat :obj-of (b / .*))",
        "(a / cat :amod (b / big) :obj-of (c / chase))",
        "(a / .* :nsubj (b / dog) :obj (c / cat))",
    }


def test_mentions_links_numbers_and_rare_words_are_not_mined():
    words = ["cat", "@sam", "<user>", "https://example.org", "a@example.org", "42", "!", "\x1b[2J"]
    posts = [Graph(tuple(map(Node, words)))] * 3 + [Graph((Node("rare"),))] * 2
    assert patterns(Subgraphs(GraphIndex(posts))) == {"(a / cat)"}
