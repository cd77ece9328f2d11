import pytest

from whyflag.rules import RuleError, format_pattern
from whyflag.rules.learning import refine_wildcard


@pytest.fixture(scope="module")
def posts(corpus):
    def people(count, label, adjective):
        return count, label, f"(p / people :amod (a / {adjective}))"

    subgraphs, labels = corpus(
        *(people(3, "hate", "vile"), people(2, "hate", "f.ul"), people(1, "hate", "odd")),
        *(people(2, "hate", "old"), people(2, "normal", "old"), people(5, None, "vile")),
    )
    return subgraphs.index, labels


def test_the_wildcard_becomes_its_precise_words(posts, rule):
    refined = refine_wildcard(rule("(p / peo.* :amod (x / .*))"), "x", *posts)
    assert format_pattern(refined.rule.match[0]) == '(p / peo.* :amod (x / vile|"f.ul"))'
    counts = [(word, each.correct, each.fired) for word, each in refined.words.items()]
    assert counts == [("vile", 3, 3), ("f.ul", 2, 2), ("old", 2, 4), ("odd", 1, 1)]


def test_exceptions_and_operators_count(posts, rule):
    wide = rule("1((p / people), (x / .*))", unless=["vile"])
    refined = refine_wildcard(wide, "x", *posts)
    assert refined.kept == ("f.ul",)
    assert format_pattern(refined.rule.match[0]) == '1((p / people), (x / "f.ul"))'


def test_with_no_good_word_the_rule_is_unchanged(posts, rule):
    unmatched = rule("(p / cat :amod (x / .*))")
    assert refine_wildcard(unmatched, "x", *posts) == (unmatched, (), {})


def test_the_error_names_the_wildcards(posts, rule):
    with pytest.raises(RuleError, match="choose from: x"):
        refine_wildcard(rule("(p / people :amod (x / .*))"), "p", *posts)
