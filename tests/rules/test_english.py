import pytest

from whyflag.rules import WordList, parse_pattern
from whyflag.rules.english import describe_pattern, describe_rule


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("a|b|$pets|c.*", '"a", "b", a word in the list pets or a word matching /c.*/'),
        ("(n / pos=NOUN form=Cats)", 'any noun written as "Cats"'),
        (
            "(n / big pos=ADJ :amod-of .*)",
            '"big" as an adjective that is the adjective of any word',
        ),
        (
            "(v / see :obj (n / cat :ARG0 it) :nsubj n)",
            '"see" whose object is ("cat" whose ARG0 is "it") and whose subject is that same "cat"',
        ),
        ("(r / root :root go)", 'a post whose main word is "go"'),
        ("1((a / x), (b / y))", '"x" with "y" at most 1 step below it'),
        ("path((a / x), (b / y))", '"x" with "y" anywhere below it'),
    ],
)
def test_patterns(pattern, words):
    assert describe_pattern(parse_pattern(pattern, [WordList("pets", ("cat",))])) == words


def test_a_rule_is_one_sentence(rule):
    assert describe_rule(rule("a", "b", unless=["not"])) == (
        'Flag a post as hate if it has "a", and also "b", unless it has "not".'
    )
