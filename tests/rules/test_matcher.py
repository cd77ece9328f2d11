import pytest

from whyflag.rules import GraphIndex, RuleSet, match_rule, match_rules
from whyflag.rules.matcher import could_fire
from whyflag.syntax.graph import Graph, Node


@pytest.mark.parametrize(
    ("pattern", "tokens"),
    [
        ("DOG", (2,)),
        ("do", None),
        ("dogs", None),
        ("(n / form=dogs)", (2,)),
        ("(n / pos=NOUN)", (2, 5)),
        ("(n / chase pos=NOUN)", None),
        ("(n / dog :nmod:poss my)", (1, 2)),
        ("(n / dog :NMOD_POSS my)", (1, 2)),
        ("(n / dog :nmodCOLONposs my)", (1, 2)),
        ("(n / dog :nmod my)", None),
        ("(n / cat :obj|nsubj-of .*)", (3, 5)),
        ("(v / .* :punct .*)", (3, 6)),
        ("(v / .* :root-of root)", (3,)),
        ("(v / .* :.* chase)", None),
        ("root", None),
        ("(v / chase :obj (n / .*) :nsubj n)", None),
        ("1((v / chase), (a / big))", None),
        ("2((v / chase), (a / big))", (3, 4)),
        ("path((n / dog), (a / big))", None),
        ("undirected((n / dog :.* my), (a / big))", (1, 2, 4)),
    ],
)
def test_words(rule, post, pattern, tokens):
    assert match_rule(rule(pattern), GraphIndex([post])).words().get(0) == tokens


@pytest.mark.parametrize(
    ("pattern", "lemma", "fires"),
    [
        (r"\w+", "café", True),
        (r"[\w-]+", "süß-sauer", True),
        ("CAFÉ.*", "cafés", True),
        ("cafe\u0301", "café", True),
        ("cafés?", "cafe\u0301", True),
        ("$", "$", True),
        ('"a.c"', "abc", False),
        ("b.?", "a\nb", False),
        ("[^x]+", "\ud800", True),
    ],
)
def test_labels_beyond_ascii_letters(rule, pattern, lemma, fires):
    assert match_rule(rule(pattern), GraphIndex([Graph((Node(lemma),))])).fired[0] == fires


def test_the_words_shown(rule, post):
    found = match_rule(rule("(v / chase :.* (n / pos=NOUN))", "big"), GraphIndex([post]))
    assert found.words() == {0: (2, 3, 4, 5)}
    assert found.words("first") == {0: (2, 3)}
    assert found.words(("n",)) == {0: (2, 5)}
    texts = [[post.text[a:b] for a, b in match.spans] for match in found.matches(0)]
    assert texts == [["dogs", "chase"], ["chase", "cats"], ["big"]]


def test_matrix_firings_and_labels(rule, post):
    rules = (rule("cat", unless=["path((v / chase), (a / big))"]), rule("cat", name="s", label="b"))
    matches = match_rules(RuleSet(rules), [Graph(()), post, Graph((Node("cat"),))])
    assert matches.matrix.tolist() == [[False, False], [False, True], [True, True]]
    assert matches.labels() == ["normal", "b", "hate"]
    assert [firing.to_dict() for firing in matches.firings()[1]] == [
        {"index": 1, "rule": "s", "label": "b", "tokens": [5], "spans": [[18, 22]]}
    ]


def test_no_rules_and_no_posts(rule, post):
    assert match_rules(RuleSet(), [post]).labels() == ["normal"]
    assert match_rules(RuleSet((rule(".*"), rule("(a / .* :.* .*)", name="s"))), []).labels() == []


@pytest.mark.parametrize(
    ("flagged", "label"), [(["cat"], "normal"), (["cat|dog"], "hate"), (["cat", "dog"], "normal")]
)
def test_an_allow_rule_clears_only_its_own_words(rule, post, flagged, label):
    allow = rule("(n / cat :amod big)", name="fine", action="allow")
    assert match_rules(RuleSet((rule(*flagged), allow)), [post]).labels() == [label]


def test_which_posts_are_worth_parsing(rule):
    bags = [Graph(tuple(map(Node, text.split()))) for text in ("cat chase", "cat", "chase cat not")]
    chases = rule("(v / chase pos=VERB :obj cat)", unless=["not"])
    assert could_fire(chases, GraphIndex(bags)).tolist() == [True, False, True]
    assert chases.needs_parse and not rule("(n / cat form=cats)", unless=["not"]).needs_parse
