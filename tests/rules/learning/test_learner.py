from dataclasses import replace

import pytest

from whyflag.errors import InputError
from whyflag.rules import GraphIndex, format_pattern, match_rules
from whyflag.rules.editing import format_toml
from whyflag.rules.learning import WORD_LIST, Settings, Subgraphs, learn_rules
from whyflag.rules.toml_file import parse_toml
from whyflag.text.post import Span

DOG_BITES = "(b / bite :nsubj (d / dog) :obj (m / man))"
MAN_BITES = "(b / bite :nsubj (m / man) :obj (d / dog))"
FILLER = (60, "normal", "(w / weather)")


def written(rules):
    return [[*map(format_pattern, r.match), *map(format_pattern, r.unless)] for r in rules.rules]


def test_an_edge_tells_apart_what_a_word_list_cannot(corpus):
    subgraphs, labels = corpus((20, "news", MAN_BITES), (20, "normal", DOG_BITES), FILLER)
    rules = learn_rules(subgraphs, labels)
    assert match_rules(rules, subgraphs.index).labels() == labels
    words = learn_rules(subgraphs, labels, WORD_LIST)
    assert match_rules(words, subgraphs.index).labels() == ["news"] * 40 + ["normal"] * 60


def test_like_patterns_merge_into_one_rule(corpus):
    rows = (12, "rude", "(w / fool)"), (9, "rude", "(w / dolt)"), (6, "rude", "(w / twit)"), FILLER
    assert written(learn_rules(*corpus(*rows))) == [["(a / fool|dolt|twit)"]]
    capped = learn_rules(*corpus(*rows), replace(WORD_LIST, max_rules=2))
    assert written(capped) == [["(a / fool)"], ["(a / dolt)"]]


def test_an_exception_spares_a_harmless_use(corpus):
    rows = (20, "rude", "(r / rat)"), (15, "normal", "(r / rat :compound (l / lab))"), FILLER
    [rule] = learn_rules(*corpus(*rows)).rules
    assert [*map(format_pattern, rule.match)] == ["(a / rat)"]
    assert [*map(format_pattern, rule.unless)] == ["(a / lab)"]


def test_a_companion_word_may_stand_anywhere(corpus):
    both = (20, "rude", "(x / 1 :dep (g / go) :dep (a / away))")
    alone = [(60, "normal", f"(w / {word})") for word in ("go", "away")]
    rules = learn_rules(*corpus(both, *alone), Settings(nodes=1))
    assert [sorted(label[5:-1] for label in rule) for rule in written(rules)] == [["away", "go"]]


def test_a_named_precision_drops_the_doubtful_word(corpus):
    rows = (20, "rude", "(w / fool)"), (30, "rude", "(w / pig)"), (20, "normal", "(w / pig)")
    subgraphs, labels = corpus(*rows, FILLER)
    assert "pig" in str(written(learn_rules(subgraphs, labels)))
    assert written(learn_rules(subgraphs, labels, Settings(precision=0.9))) == [["(a / fool)"]]


def test_a_precision_out_of_reach_gives_no_rule_and_says_so(corpus, caplog):
    rows = (30, "rude", "(w / pig)"), (20, "normal", "(w / pig)"), FILLER
    assert learn_rules(*corpus(*rows), Settings(precision=0.9)).rules == ()
    assert "Found no rule for 'rude'" in caplog.text


def test_several_classes_share_the_budget_and_the_rarest_comes_first(corpus):
    rows = (20, "Rude talk", "(w / fool)"), (9, "spam", "(w / fool :dep (b / buy))"), FILLER
    subgraphs, labels = corpus(*rows)
    rules = learn_rules(subgraphs, labels, Settings(max_rules=2))
    assert [rule.name for rule in rules.rules] == ["spam-01", "rude-talk-01"]
    assert match_rules(rules, subgraphs.index).labels() == labels
    assert rules.learned and parse_toml(format_toml(rules)) == rules


def test_unlabelled_posts_are_ignored(corpus):
    rows = (10, "rude", "(w / fool)"), (90, None, "(w / fool)"), FILLER
    [rule] = learn_rules(*corpus(*rows)).rules
    assert "10 of the 10 training posts" in rule.description


def test_rationales_prefer_the_marked_word(tree):
    rude = tree("bob/bob/PROPN/2/nsubj stinks/stink/VERB/0/root")
    posts = [rude] * 20 + [tree("hello/hello/INTJ/0/root")] * 20
    subgraphs, labels = Subgraphs(GraphIndex(posts)), ["rude"] * 20 + ["normal"] * 20
    rationales = [{Span(4, 10): 1.0}] * 20 + [None] * 20
    assert written(learn_rules(subgraphs, labels)) == [["(a / bob)"]]
    assert written(learn_rules(subgraphs, labels, rationales=rationales)) == [["(a / stink)"]]
    with pytest.raises(InputError, match="has a rationale"):
        learn_rules(subgraphs, labels, rationales=[None] * 40)


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({"banned": {"big"}}, [["(a / cat)"]]),
        ({"neutral": {"big", "cat"}}, []),
        ({"neutral": {"big"}, "ambiguous": {"cat"}}, []),
        ({"ambiguous": {"big", "cat"}}, [["(a / cat :amod (b / big))"]]),
    ],
)
def test_limits_on_words(corpus, limits, expected):
    subgraphs, labels = corpus((20, "rude", "(c / cat :amod (b / big))"), FILLER)
    assert written(learn_rules(subgraphs, labels, Settings(**limits))) == expected


def test_one_class_is_an_error(corpus):
    with pytest.raises(InputError, match="only the labels"):
        learn_rules(*corpus(FILLER))
