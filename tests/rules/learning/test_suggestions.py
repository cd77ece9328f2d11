import pytest

from whyflag.rules import RuleSet, format_pattern, match_rules
from whyflag.rules.learning import Settings, suggest_rules
from whyflag.rules.stats import score_labels


@pytest.fixture(scope="module")
def posts(corpus):
    return corpus(
        (30, "rude", "(w / fool)"),
        (20, "rude", "(p / pig :amod (g / greedy))"),
        (10, "rude", "(w / twit)"),
        (4, "normal", "(w / twit)"),
        (4, "normal", "(w / greedy)"),
        (80, "normal", "(w / weather)"),
    )


def patterns(suggestions):
    return [format_pattern(each.rule.match[0]) for each in suggestions]


def test_suggestions_are_ranked_by_what_they_add(posts, rule):
    assert patterns(suggest_rules(*posts, "rude")) == ["(a / fool)", "(a / pig)", "(a / twit)"]
    current = RuleSet((rule("fool", name="rude-01", label="rude"),))
    suggestions = suggest_rules(*posts, "rude", current)
    assert patterns(suggestions) == ["(a / pig)", "(a / twit)"]
    assert [(each.added.correct, each.added.fired) for each in suggestions] == [(20, 20), (10, 14)]
    for each in suggestions:
        accepted = match_rules(RuleSet((*current.rules, each.rule)), posts[0].index)
        assert score_labels(accepted, posts[1]) == [each.after]


def test_a_rejected_rule_stays_away_but_a_narrower_one_may_come(posts, rule):
    rejected = [rule("fool | pig"), rule("greedy")]
    found = patterns(suggest_rules(*posts, "rude", rejected=rejected))
    assert found == ["(a / pig :amod (b / greedy))", "(a / twit)"]
    rejected.append(rule("(x / pig :amod greedy)"))
    assert patterns(suggest_rules(*posts, "rude", rejected=rejected)) == ["(a / twit)"]


def test_a_precision_and_a_count_limit_the_list(posts):
    precise = suggest_rules(*posts, "rude", settings=Settings(precision=0.9))
    assert patterns(precise) == ["(a / fool)", "(a / pig)"]
    assert patterns(suggest_rules(*posts, "rude", count=1)) == ["(a / fool)"]


def test_without_labels_there_is_nothing_to_suggest(posts):
    subgraphs, labels = posts
    assert suggest_rules(subgraphs, [None] * len(labels), "rude") == []
