import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.rules import GraphIndex, Rule, RuleSet, match_rule, match_rules, parse_pattern
from whyflag.rules.diff import diff_matches
from whyflag.rules.printer import format_pattern
from whyflag.rules.scoreboard import Scoreboard, Truth, with_rule
from whyflag.rules.selection import matched_arcs, patterns_of
from whyflag.rules.stats import score_labels
from whyflag.syntax.graph import Edge, Graph, Node
from whyflag.syntax.penman_graphs import format_penman, parse_penman

QUICK = settings(max_examples=60, deadline=None, derandomize=True)
PATTERNS = ["a", "b", "(x / a :r b)", "(x / .* :r a)", "(x / b :s .*)", "path((x / a), (y / .*))"]


@st.composite
def graphs(draw, labels=("a", "b", "c"), relations=("r", "s")):
    """Connected, and perhaps with shared nodes and cycles."""
    nodes = draw(st.lists(st.sampled_from(labels), min_size=1, max_size=6))
    tokens, roles = st.integers(1, len(nodes)), st.sampled_from(relations)
    edges = [Edge(draw(st.integers(1, n - 1)), n, draw(roles)) for n in range(2, len(nodes) + 1)]
    edges += draw(st.lists(st.builds(Edge, tokens, tokens, roles), max_size=2))
    return Graph(tuple(map(Node, nodes)), tuple(dict.fromkeys(edges)))


@st.composite
def rule_sets(draw):
    patterns = st.lists(st.sampled_from(PATTERNS).map(parse_pattern), min_size=1, max_size=2)
    labels = draw(st.lists(st.sampled_from(["hate", "Spam", "normal"]), max_size=4))
    actions = {"hate": "flag", "Spam": "flag", "normal": "allow"}
    return RuleSet(
        tuple(
            Rule(name=str(n), label=label, action=actions[label], match=tuple(draw(patterns)))
            for n, label in enumerate(labels)
        )
    )


@QUICK
@given(st.lists(graphs(), min_size=1, max_size=6), rule_sets(), rule_sets(), st.data())
def test_a_scoreboard_agrees_with_matching_afresh(posts, old, new, data):
    index = GraphIndex(posts)
    gold = [data.draw(st.sampled_from(["hate", "spam", "normal"])) for _ in posts]
    board, afresh = Scoreboard(index), match_rules(new, index)
    before, after = board.outcome(old), board.outcome(new)
    for score in score_labels(afresh, gold):
        everywhere = np.ones(len(posts), np.bool_)
        assert Truth(gold).score(score.label, after.gives(score.label), everywhere) == score
    changes = diff_matches(match_rules(old, index), afresh)
    assert [np.flatnonzero(posts).tolist() for posts in after.changes_from(before)] == [
        [change.post for change in changes if (change.kind == "lost") == lost]
        for lost in (False, True)
    ]
    # All posts at once are settled as each is alone.
    for post in range(len(posts)):
        standing = [place for place, left in afresh.standing(post).items() if left]
        assert np.flatnonzero(afresh.flags[post]).tolist() == standing


def test_unlabelled_posts_count_for_nothing():
    truth, fired = Truth(["hate", None, "normal", "HATE"]), np.array([True, True, True, False])
    score = truth.score("hate", fired, np.ones(4, np.bool_))
    assert (score.fired, score.correct, score.positives) == (2, 1, 2)
    kinds = {
        kind: np.flatnonzero(posts).tolist() for kind, posts in truth.sort("hate", fired).items()
    }
    assert kinds == {"right": [0], "wrong": [2], "missed": [3]}


def test_a_changed_rule_keeps_its_place(rule):
    rules = RuleSet((rule("a", name="one"), rule("b", name="two")))
    changed = with_rule(rules, rule("c", name="new"), replacing="one")
    assert [each.name for each in changed.rules] == ["new", "two"]


@QUICK
@given(graphs(("a", "b", ".*", ":)", '"', "x y", "$"), ("r", "nmod:poss", "part-of")), st.data())
def test_clicked_patterns_can_be_typed_and_fit_their_own_graph(graph, data):
    readings = st.sampled_from(["lemma", "form", "pos", "any"])
    words = data.draw(st.dictionaries(st.integers(1, len(graph.nodes)), readings, min_size=1))
    arcs = [edge for edge in graph.edges if data.draw(st.booleans())]
    patterns = patterns_of(graph, words, arcs)
    assert [parse_pattern(format_pattern(each)) for each in patterns] == patterns
    found = match_rule(Rule(name="r", label="hate", match=tuple(patterns)), GraphIndex([graph]))
    assert set(found.words()[0]) >= set(words)
    assert matched_arcs(found, 0, graph) >= set(arcs)


def test_what_a_clicked_word_stands_for(post):
    words = {2: "form", 3: "lemma", 4: "pos"}
    patterns = patterns_of(post, words, [post.edges[1]], taken=["a"])
    assert list(map(format_pattern, patterns)) == [
        "(b / chase :nsubj (c / .* form=dogs))",
        "(d / .* pos=ADJ)",
    ]


@QUICK
@given(graphs(("a", "-", "x y", 'a"\\', "hate-01", "7")))
def test_a_graph_survives_penman(graph):
    again = parse_penman(format_penman(graph))
    assert (again.nodes, set(again.edges)) == (graph.nodes, set(graph.edges))
