"""Whole evaluations, of a toy model whose figures can be worked out by hand, and of rules."""

import json
import os
import re
from dataclasses import replace

import numpy as np
import pytest

from whyflag import Detector
from whyflag.corpora.corpus import LabelledPost, SuppliedGraph
from whyflag.corpora.public.hatexplain_groups import GroupTask
from whyflag.errors import InputError
from whyflag.rules import load_rules, match_rules
from whyflag.rules.gold import index_posts, labels_for
from whyflag.rules.stats import score_labels
from whyflag.studies.evaluation import Settings, System, evaluate
from whyflag.studies.evaluation.annotators import annotator_agreement
from whyflag.studies.evaluation.as_eraser import write_eraser
from whyflag.studies.evaluation.as_html import to_html
from whyflag.studies.evaluation.as_latex import to_latex
from whyflag.studies.evaluation.as_text import to_text
from whyflag.studies.evaluation.eraser_score import score_eraser
from whyflag.text.post import Post, Span

QUICK = Settings(resamples=50)


class Toy:
    """Rudeness is 0.1, plus 0.5 for "fool" and 0.3 for "silly"."""

    name, labels, threshold, own_methods = "toy", ("rude", "normal"), 0.5, ()

    def __init__(self):
        self.seen = []

    def predict_proba(self, texts):
        self.seen += texts
        rude = np.array([0.1 + 0.5 * ("fool" in t) + 0.3 * ("silly" in t) for t in texts])
        return np.column_stack([rude, 1 - rude])


def post(marked, label="rude", split="test", **fields):
    """The rationale stands in brackets."""
    text, rationale = marked, {}
    while found := re.search(r"\[(.*?)]", text):
        rationale[Span(found.start(), found.end() - 2)] = 1.0
        text = text[: found.start()] + found[1] + text[found.end() :]
    return LabelledPost(Post(text), label, split, rationale or None, **fields)


POSTS = [
    post("what a [silly fool]"),
    post("you [goose] there"),
    post("a fool indeed"),
    post("do not fool me", "normal"),
    post("good morning", "normal"),
    post("[fool]", split="train"),
]


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def toy():
    return System(Detector.load(Toy()), method="occlusion", words="own")


def rule_file(tmp_path, *patterns, label="rude"):
    rules = (
        f'[[rule]]\nname = "r{n}"\nlabel = "{label}"\nmatch = "{p}"\n'
        for n, p in enumerate(patterns)
    )
    (path := tmp_path / "rules.toml").write_text("version = 1\n" + "".join(rules))
    return path


def some(figures, *names):
    return pytest.approx([figures[name] for name in names])


def test_every_figure_of_the_toy(toy):
    result = evaluate(toy, POSTS, settings=QUICK).to_dict()
    assert (result["split"], result["posts"], result["convention"]) == ("test", 5, "equal")
    labels = result["classification"]
    assert some(labels, "precision", "recall", "macro_f1", "auroc") == [2 / 3, 2 / 3, 7 / 12, 4 / 6]
    assert labels["intervals"]["f1"][0] < labels["f1"] < labels["intervals"]["f1"][1]

    # One post is explained perfectly, one is missed, and the third has no rationale to compare.
    plausible = result["plausibility"]
    assert some(plausible, "posts", "iou_precision", "token_f1", "auprc") == [2, 0.5, 0.5, 0.5]
    assert some(plausible["true_positives"], "posts", "iou_f1", "token_f1") == [1, 1, 1]

    faithful = result["faithfulness"]
    assert some(faithful, "comprehensiveness", "sufficiency") == [(0.8 + 0.5) / 3, 0]
    assert some(faithful, "normalised_comprehensiveness", "normalised_sufficiency") == [2 / 3] * 2
    # Of four words, the top half is both rude ones, and every smaller share is "fool".
    aopc = ((4 * 0.5 + 0.8) / 5 + 0.5) / 2
    assert some(faithful["true_positives"], "comprehensiveness_aopc") == [aopc]
    assert result["word_counts"]["flagged"] == {"mean": 4 / 3, "median": 1, "posts": 3}


def test_the_published_convention_splits_top_words_and_asks_the_model_nothing_new(toy):
    equal = evaluate(replace(toy, words=2), POSTS[:1], settings=QUICK)
    seen = list(toy.model.model.seen)
    published = equal.under("published")
    assert equal.results[0]["plausibility"]["iou_recall"] == 1
    assert published.results[0]["plausibility"]["iou_recall"] == 2
    assert toy.model.model.seen == seen and len(set(seen)) == len(seen)
    assert "Published convention" in to_text(published) and "Equal footing" in to_latex(equal)


@pytest.mark.parametrize("kind", ["model", "rules"])
def test_erasers_files_score_as_the_published_convention(toy, kind, tmp_path):
    system = replace(toy, words=None) if kind == "model" else System(rule_file(tmp_path, "fool"))
    evaluation = evaluate(system, POSTS, settings=QUICK)
    write_eraser(evaluation, tmp_path / "out")
    scores = score_eraser(tmp_path / "out", tmp_path / "out/predictions.jsonl", split="test")
    [result] = evaluation.under("published").results
    assert some(result["plausibility"], "iou_f1", "token_f1", "auprc") == [
        scores["iou_scores"][0]["macro"]["f1"],
        scores["token_prf"]["instance_macro"]["f1"],
        scores["token_soft_metrics"]["auprc"],
    ]
    names = "comprehensiveness", "sufficiency", "comprehensiveness_aopc", "sufficiency_aopc"
    assert some(result["faithfulness"], *names) == [
        scores["classification_scores"][n] for n in names
    ]
    with pytest.raises(InputError, match="exists"):
        write_eraser(evaluation, tmp_path / "out")


def test_rules_score_as_in_the_rule_tools(tmp_path):
    path = rule_file(tmp_path, "(f / fool :amod silly)", "goose", "morning", label="hate")
    posts = [*POSTS[:5], post("you g00se")]
    gold, rules = index_posts(posts), load_rules(path)
    [expected] = score_labels(match_rules(rules, gold.index), labels_for(rules, gold.labels))
    labels = evaluate(System(path), posts, settings=QUICK).results[0]["classification"]
    assert (labels["precision"], labels["recall"]) == (expected.precision, expected.recall)
    assert labels["recall"] == 0.5  # the disguised word is not caught


def test_a_rules_words_and_the_two_ways_of_deleting_them(tmp_path):
    path = rule_file(tmp_path, "(f / fool :amod (a / .*))")
    systems = [System(path, rule_words=which) for which in ("first", "all", "named")]
    posts = [post("He is a [silly fool]. She is an old fool.")]
    results = evaluate(systems, posts, settings=QUICK).results
    assert [each["word_counts"]["flagged"]["mean"] for each in results] == [2, 4, 2]
    edited = [each["faithfulness"]["graph_editing"] for each in results]
    assert [each["comprehensiveness"] for each in edited] == [0, 1, 1]
    assert [each["sufficiency"] for each in edited] == [0, 0, 1]
    assert [each["faithfulness"]["comprehensiveness"] for each in results] == [0, 1, 1]


def test_supplied_graphs_are_used_and_edited(tmp_path, caplog):
    def with_graph(marked, cell, label="rude"):
        return post(marked, label, graph=SuppliedGraph(cell, "row 1"))

    posts = [
        with_graph("they [mocked] [us]", "(m / mock-01 :ARG0 (t / they) :ARG1 (w / we))"),
        with_graph("we mock them", "(m / mock-01 :ARG0 (w / we))", "normal"),
        with_graph("broken", "(m / "),
    ]
    path = rule_file(tmp_path, "(m / mock :ARG1 (w / we))")
    result = evaluate(System(path), posts, settings=QUICK).to_dict()
    assert (result["posts"], result["classification"]["f1"]) == (2, 1) and "row 1" in caplog.text
    assert result["plausibility"]["token_precision"] == 1
    assert result["faithfulness"]["altered"] == "graph"
    assert some(result["faithfulness"], "comprehensiveness", "sufficiency") == [1, 0]


def test_a_rule_beside_a_model_explains_the_posts_that_it_decides(tmp_path):
    detector = Detector.load(Toy(), rules=rule_file(tmp_path, "goose"))
    evaluation = evaluate(System(detector, words="own"), POSTS[1:2], settings=QUICK)
    assert evaluation.results[0]["plausibility"]["token_f1"] == 1
    wrong = evaluate(System(detector), [*POSTS[:1], post("a goose", "normal")], settings=QUICK)
    assert "rule <bdi>r0</bdi>" in to_html(wrong)


def test_a_group_gets_its_own_head_with_a_threshold_from_the_validation_posts():
    texts = {"Women are stupid.": "Women", "Immigrants are stupid.": "normal", "Hi.": "normal"}
    posts = [post(text, label, split) for text, label in texts.items() for split in ("val", "test")]
    [result] = evaluate(System(), posts, settings=QUICK).results
    assert result["classification"]["f1"] == 1
    assert "best on the validation posts" in result["notes"][0]


def test_bias_leaves_out_posts_of_no_community(toy):
    rows = [("silly fool", "rude", "a"), ("fool", "normal", "a"), ("silly", "rude", "b")]
    posts = [post(text, label, targets={group: 2 / 3}) for text, label, group in rows]
    posts += [post("hi", "normal", targets={"b": 1}), post("hi", "rude", targets={"a": 1 / 3})]
    bias = evaluate(toy, posts, settings=QUICK).results[0]["bias"]
    assert (bias["posts"], bias["subgroup"]) == (4, 1)
    assert bias["groups"]["a"] == {"posts": 2, "subgroup": 1, "bpsn": 0, "bnsp": 1}


def test_a_sample_of_many_posts_is_explained(toy):
    [result] = evaluate(toy, POSTS, settings=replace(QUICK, most_explained=2)).results
    assert (result["classification"]["positives"], result["faithfulness"]["posts"]) == (3, 2)
    assert result["notes"] == ["A random 2 of the 3 harmful posts were explained."]


@pytest.mark.parametrize(
    "posts", [[post("", "rude"), post("?!", "rude")], [post("fool", "normal")], [post("[hi]")]]
)
def test_corpora_with_little_in_them_can_be_reported(toy, posts, tmp_path):
    evaluation = evaluate([toy, System(rule_file(tmp_path, "fool"))], posts, settings=QUICK)
    assert len(json.loads(json.dumps(evaluation.to_dict(), allow_nan=False))["systems"]) == 2
    for write in (to_text, to_latex, to_html):
        assert "Equal footing" in write(evaluation) and "nan" not in write(evaluation)


def test_users_text_stays_text(toy):
    posts = [*POSTS, post("<b>fool</b> \x1b", "normal")]
    system = replace(toy, name="<i>\\input{x}_&\x1b")
    evaluation = evaluate(system, posts, settings=QUICK, corpus="100%<i>")
    page, latex = to_html(evaluation), to_latex(evaluation)
    assert "&lt;b&gt;<mark>fool</mark>&lt;/b&gt;" in page and "<i>" not in page
    assert r"\textbackslash{}input\{x\}\_\&" in latex and r"100\%" in latex
    assert "\x1b" not in page + latex + to_text(evaluation)


def test_the_error_browser_has_each_wrong_post_with_its_kind(toy):
    page = to_html(evaluate(toy, POSTS, settings=QUICK))
    assert re.findall(r'class="card mistake (\w+)', page) == ["fn", "fp"]
    assert "you <mark>goose</mark> there" in page and "do not <mark>fool</mark> me" in page


@pytest.mark.skipif("WHYFLAG_DATA" not in os.environ, reason="needs WHYFLAG_DATA")
def test_an_annotator_marks_nothing_outside_the_union():
    found = annotator_agreement(GroupTask(), "val", QUICK)
    assert found["annotator3"]["posts"] < found["annotator1"]["posts"]
    assert all(each["token_precision"] > 0.99 > each["token_recall"] for each in found.values())
