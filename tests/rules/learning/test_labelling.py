import numpy as np
import pytest

from whyflag.rules import RuleSet, match_rules
from whyflag.rules.learning.labelling import Picker


@pytest.fixture
def pick(corpus):
    """Picks among 10 posts on tea, 3 on a fool and 3 on a clown, with some labels given."""
    subgraphs, labels = corpus(
        (10, "normal", "(a / tea :mod (b / warm))"),
        (3, "rude", "(a / fool)"),
        (3, "rude", "(a / clown)"),
    )
    picker, harmful = Picker(subgraphs), np.array(labels) == "rude"

    def pick(labelled=(), rules=(), **options):
        known = np.isin(np.arange(len(labels)), labelled)
        matches = match_rules(RuleSet(rules), subgraphs.index)
        picked = picker.pick(matches, known & harmful, known & ~harmful, among=~known, **options)
        return picked and (subgraphs.index.graphs[picked.post].nodes[0].label, picked.why)

    return pick


def test_with_nothing_to_go_by_the_commonest_unseen_words_come_first(pick):
    assert pick() == ("tea", "new words")
    assert pick([0]) == ("fool", "new words")


def test_a_harmful_post_leads_to_its_like_unless_a_rule_has_those(pick, rule):
    assert pick([0, 13]) == ("clown", "like harmful posts")
    assert pick([0, 13], (rule("clown"),)) == ("clown", "checks a rule")


def test_the_rule_with_fewest_labels_is_checked_first(pick, rule):
    rules = rule("fool", name="one"), rule("clown", name="two")
    assert pick([10], rules, turn=1) == ("clown", "checks a rule")


def test_a_models_guess_is_followed_and_the_end_is_none(pick):
    assert pick(guesses=np.arange(16) / 16) == ("clown", "model's guess")
    assert pick(range(16)) is None
