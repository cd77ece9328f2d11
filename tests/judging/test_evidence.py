"""Evidence from models that tell nothing but their probabilities."""

import re

import numpy as np
import pytest

from whyflag import Detector
from whyflag.errors import InputError


class Toy:
    name, labels, threshold, own_methods = "toy", ("rude", "normal"), 0.5, ()

    def __init__(self, harm):
        self.harm, self.seen = harm, []

    def predict_proba(self, texts):
        self.seen += texts
        harm = np.array([self.harm(set(re.findall(r"\w+", text))) for text in texts], float)
        return np.column_stack([harm, 1 - harm])


def either(words):
    return 0.99 if words & {"idiot", "moron"} else 0.01


def shown(harm, text):
    return [word.text for word in Detector.load(Toy(harm)).check(text).evidence]


def test_the_words_whose_deletion_matters_are_shown():
    assert shown(either, "What an idiot, really.") == ["idiot"]
    assert shown(lambda w: {"go", "home"} <= w, "They should go back home now") == ["go", "home"]


def test_words_that_would_each_be_enough_are_still_found():
    assert shown(either, "you are an idiot and a moron") == ["idiot", "moron"]


def test_a_few_words_are_shown_and_never_all():
    assert shown(lambda _: 0.9, "nothing here matters at all") == ["nothing"]
    assert shown(either, "idiot moron") == ["idiot"]
    assert len(shown(lambda w: len(w) >= 20, " ".join(f"w{n}" for n in range(20)))) == 5


def test_a_flagged_post_without_words_has_a_reason():
    decision = Detector.load(Toy(lambda _: 0.9)).check("?!")
    assert (decision.evidence, decision.reason) == ([], "This post was flagged as rude.")


def test_a_long_post_costs_about_two_readings():
    halves = [" ".join(f"{side}{n}" for n in range(3000)) for side in "ab"]
    text, toy = " idiot ".join(halves), Toy(either)
    (word,) = Detector.load(toy).check(text).evidence
    assert (word.text, word.start) == ("idiot", len(halves[0]) + 1)
    assert sum(map(len, toy.seen)) < 2.5 * len(text)


def test_probabilities_cost_one_pass_and_are_not_rounded(tmp_path):
    (tmp_path / "a.toml").write_text('version = 1\n[[rule]]\nname="a"\nlabel="rude"\nmatch="code"')
    for rules, second in ((None, 0.987654), (tmp_path / "a.toml", 1)):
        toy = Toy(lambda _: 0.987654)
        rows = Detector.load(toy, rules=rules).predict_proba(["an idiot", "a code"])
        assert (rows[:, 0].tolist(), toy.seen) == ([0.987654, second], ["an idiot", "a code"])


@pytest.mark.parametrize("texts", ["one post", [None], ["a" * 1_000_001]])
def test_probabilities_are_refused_for_what_is_no_list_of_posts(texts):
    with pytest.raises(InputError):
        Detector.load(Toy(either)).predict_proba(texts)


def test_reloading_reads_the_rules_afresh_and_leaves_the_old_detector(tmp_path):
    file, rule = tmp_path / "a.toml", 'version = 1\n[[rule]]\nname="a"\nlabel="spam"\nmatch="{}"'
    file.write_text(rule.format("coupon"))
    old = Detector.load(Toy(either), rules=file)
    file.write_text(rule.format("voucher"))
    new = old.reload_rules()
    assert [each.check("a voucher").label for each in (old, new)] == ["normal", "spam"]
    assert (new.model, new.rule_files) == (old.model, (file,))
