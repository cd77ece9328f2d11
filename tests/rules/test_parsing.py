from random import Random

import pytest

from whyflag.rules import RuleSet, match_rules, parsing
from whyflag.rules.finder import RuleFinder
from whyflag.rules.parsing import CasedRule, graphs_to_match
from whyflag.syntax.inputs import parse_posts
from whyflag.text.post import Post


@pytest.fixture(scope="module")
def rules(rule):
    return (
        rule("see", name="verb", label="a"),
        rule("rat", unless=["leave"], name="word", label="b"),
        rule("(v / feed :obj .*)", name="edge", label="c"),
        rule("(n / dog pos=NOUN)", "(w / form=big)", name="class", label="d"),
        rule("2((a / chase), (b / cat.*))", name="operator", label="e"),
        rule("(r / rat :compound lab)", name="allowed", action="allow"),
    )


def test_results_are_those_of_parsing_every_post(rules):
    random = Random(0)
    subjects = ["We", "The big dogs", "A saw", "Lab rats", "Leaves", "The Rat"]
    verbs = ["saw", "fed", "left", "chased", "dog", "like"]
    objects = ["the lab rats.", "a saw.", "cats!", "the leaves", "big feed.", "it."]
    texts = {" ".join(map(random.choice, (subjects, verbs, objects))) for _ in range(200)}
    posts = [Post(text) for text in sorted(texts)]
    everything = match_rules(RuleSet(rules), parse_posts(posts))
    finder = RuleFinder([CasedRule(rule, False) for rule in rules])
    found = finder.find(posts, contested=[True] * len(posts))
    assert everything.matrix.any(axis=0).all()
    for findings, firings, stands in zip(
        found, everything.firings(), everything.flags, strict=True
    ):
        standing = [firing for firing in firings if stands[firing.place]]
        assert [hit.rule for hit in findings.flags] == [firing.rule for firing in standing]
        if not findings.allows:
            assert [hit.spans for hit in findings.flags] == [set(f.spans) for f in standing]


@pytest.mark.parametrize(
    ("text", "contested", "parsed"),
    [
        ("We fed it.", False, True),
        ("We saw it.", False, True),
        ("We see rats.", True, False),
        ("Small dogs.", True, False),
    ],
)
def test_a_post_is_parsed_only_if_that_could_matter(rules, text, contested, parsed):
    _, graphs = graphs_to_match([CasedRule(r, False) for r in rules], [Post(text)], [contested])
    assert any(graph.edges for graph in graphs.values()) == parsed


def test_an_allow_with_nothing_to_clear_loads_no_parser(rules, monkeypatch):
    monkeypatch.delattr(parsing, "_parser")
    assert graphs_to_match([CasedRule(rules[-1], False)], [Post("Lab rats.")], [False])[1] == {}


def test_a_run_of_letters_that_fold_into_ligatures_is_one_word(rule):
    _, graphs = graphs_to_match([CasedRule(rule("f+"), False)], [Post("f" * 60 + ",")], [False])
    assert [node.form for node in graphs[0].nodes] == ["f" * 60, ","]
