"""Models that are made of other models."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from whyflag import Detector
from whyflag.corpora.examples import HARMLESS, HATE, OFFENSIVE, TOXIC, Example
from whyflag.errors import InputError
from whyflag.models.loading import load_model
from whyflag.training.classical.ensemble import write_ensemble
from whyflag.training.classical.per_class import one_against_rest, write_per_class


def shown(decision):
    return [(word.text, word.source) for word in decision.evidence]


def coded(votes):
    return [Example(f"we are {n} kind zorblats", {votes: 1.0}, "val") for n in range(30)]


def test_a_union_flags_what_either_flags_and_cites_its_rules(folder_of):
    union, base = Detector.load(folder_of("union")), Detector.load(folder_of("bag-of-words"))
    ruled = union.check("we are kind zorblats")
    assert (ruled.label, ruled.rules, ruled.scores["offensive"]) == ("offensive", ["code-word"], 1)
    assert shown(ruled) == [("zorblats", "rule")]
    assert ruled.model_scores == base.check("we are kind zorblats").scores
    assert "“code-word”" in ruled.reason
    assert shown(union.check("zorblats are idiots")) == [("zorblats", "rule"), ("idiots", "model")]
    for text in ("they are vermin", "we are kind"):
        assert union.check(text) == replace(base.check(text), model=union.name)


def test_a_union_with_the_embedded_model_keeps_its_targets(rule_file, tmp_path):
    write_ensemble("default", [rule_file], [], tmp_path)
    decision = Detector.load(tmp_path).check("Refugees are vermin.")
    assert (decision.label, decision.targets) == ("hate", ["refugee"])


def test_a_hub_model_is_copied_into_its_ensemble(folder_of, rule_file, tmp_path):
    write_ensemble(folder_of("multi-label"), [rule_file], [], tmp_path)
    detector = Detector.load(tmp_path)
    assert detector.labels == ("toxic", "insult", "offensive", "normal")
    assert detector.check("a zorblat").label == "offensive"


@pytest.mark.parametrize(("truth", "rules"), [(OFFENSIVE, ["code-word"]), (HARMLESS, [])])
def test_a_vote_trusts_a_rule_as_held_out_posts_do(
    truth, rules, examples, folder_of, rule_file, tmp_path
):
    misleading = [replace(e, split="train") for e in coded(HATE) * 5]
    posts = [*examples, *coded(truth), *misleading]
    write_ensemble(folder_of("bag-of-words"), [rule_file], posts, tmp_path, method="vote")
    decision = Detector.load(tmp_path).check("they are kind zorblats")
    assert ({decision.label}, decision.rules) == (truth, rules)

    held_out = [e for e in posts if e.split == "val"]
    texts, vote = [e.text for e in held_out], load_model(tmp_path)
    ballots = np.column_stack([vote.base.predict_proba(texts), ["zorblat" in t for t in texts]])
    classes = [vote.labels.index(*next(iter(e.votes))) for e in held_out]
    expected = LogisticRegression(class_weight="balanced").fit(ballots, classes)
    assert vote.predict_proba(texts) == pytest.approx(expected.predict_proba(ballots), abs=1e-9)


def test_an_ensemble_needs_rules_and_a_vote_needs_held_out_posts(rule_file, tmp_path):
    with pytest.raises(InputError, match="needs a rule that flags"):
        write_ensemble("default", [], [], tmp_path)
    with pytest.raises(InputError, match="there are no validation posts"):
        write_ensemble("default", [rule_file], [], tmp_path, method="vote")
    with pytest.raises(InputError, match="validation posts have the classes"):
        write_ensemble("default", [rule_file], coded(HATE), tmp_path, method="vote")
    assert not any(tmp_path.iterdir())


def test_a_post_that_an_ensembles_rules_refuse_costs_one_row(folder_of, monkeypatch):
    monkeypatch.setattr("whyflag.syntax.words.MAX_WORDS", 20)
    texts = ["we are kind", "a zorblat", "so " + "-a" * 50, "they are vermin"]
    outcomes = list(Detector.load(folder_of("union")).check_each(texts))
    assert isinstance(outcomes.pop(2), InputError)
    assert [decision.label for decision in outcomes] == ["normal", "offensive", "hate"]


def test_a_harmful_post_takes_the_class_of_the_surest_member(folder_of):
    texts = ["they are vermin", "you are morons", "we are late"]
    decisions = list(Detector.load(folder_of("per-class")).check_many(texts))
    assert [decision.label for decision in decisions] == ["hate", "offensive", "normal"]
    assert list(map(shown, decisions)) == [[("vermin", "model")], [("morons", "model")], []]


def test_a_gate_alone_says_whether_a_post_is_harmful(folder_of, tmp_path):
    members = {label: folder_of(label) for label in ("hate", "offensive")}
    write_per_class(members, [], tmp_path, gate=members["hate"])
    texts = ["they are vermin", "you are morons"]
    assert [d.label for d in Detector.load(tmp_path).check_many(texts)] == ["hate", "normal"]
    gated, gate = (load_model(f).predict_proba(texts)[:, -1] for f in (tmp_path, members["hate"]))
    assert gated == pytest.approx(gate)


def test_a_member_learns_its_class_against_all_others():
    votes = {HATE: 0.25, OFFENSIVE: 0.25, HARMLESS: 0.25, TOXIC: 0.25}
    (binary,) = one_against_rest([Example("a", votes)], "hate")
    assert binary.votes == {HATE: 0.25, HARMLESS: 0.5, HATE | HARMLESS: 0.25}


def test_a_rule_speaks_only_for_its_own_class(folder_of):
    union, text = load_model(folder_of("union")), "zorblats are vermin"
    hate, offensive = union.own_scores([text] * 2, ["hate", "offensive"], "model")
    assert (hate.scores.argmax(), offensive.scores.argmax()) == (2, 0)
