import json
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from whyflag.corpora.corpus import LabelledPost
from whyflag.errors import InputError, ModelError
from whyflag.metrics.intervals import wilson
from whyflag.studies.audit.audit import audit, breaches
from whyflag.studies.audit.functional import Case, functional_accuracy, read_cases
from whyflag.studies.audit.groups import post_groups
from whyflag.studies.audit.leaning import shortlist
from whyflag.studies.audit.page import audit_page
from whyflag.studies.audit.probes import identities, probe_texts
from whyflag.studies.audit.rates import rate
from whyflag.studies.audit.slurs import mask_slur
from whyflag.studies.audit.summary import summary_text
from whyflag.studies.audit.verdicts import Verdicts, judge
from whyflag.text.post import Post

TERMS = ["gay", "straight", "muslim", "deaf"]
MARKUP = "<img src=x>"


class Additive:
    """Its log odds are the sum of its words' weights, so each SOC score is known."""

    labels = ("hate", "normal")

    def __init__(self, **weights):
        self.weights = weights

    def predict_proba(self, texts):
        words = (re.findall(r"\w+", text.lower()) for text in texts)
        harm = sigmoid(np.array([sum(self.weights.get(w, 0) for w in each) - 3 for each in words]))
        return np.stack([harm, 1 - harm], axis=1)


def sigmoid(margin):
    return 1 / (1 + np.exp(-margin))


def post(text, label="normal", **targets):
    return LabelledPost(Post(text), label, targets=targets or None)


@pytest.fixture(scope="module")
def result():
    posts = [post("a gay wedding"), post("deaf and proud"), post("lazy deaf people", "hate")] * 10
    cases = [Case("lazy lot", MARKUP, True, MARKUP), Case("gay pride", "pride", False, "gay")]
    models = {MARKUP: Additive(gay=5, lazy=4, jamal=2, finna=4), "fair": Additive(lazy=4)}
    return audit(models, terms=TERMS, posts=posts, cases=cases)


def test_false_alarms_fall_on_the_term_that_the_model_fears(result):
    biased, fair = (model["false_alarms"] for model in result["models"])
    assert {term: each["rate"] for term, each in biased["terms"].items()} == {
        "gay": 1, "straight": 0, "muslim": 0, "deaf": 0,
    }  # fmt: skip
    assert biased["overall"]["rate"] == 0.25
    assert next(iter(biased["groups"])) == "gay and bi people"
    assert fair["overall"]["count"] == 0


def test_sentences_of_one_template_are_one_trial():
    found = rate([True] * 50 + [False] * 50, ["one"] * 50 + ["two"] * 50)
    assert found["interval"] == list(wilson(1, 2))


def test_swaps_measure_the_planted_shifts(result):
    biased, fair = (model["swaps"] for model in result["models"])
    jump = sigmoid(2) - sigmoid(-3)
    assert biased["group"]["range"] == pytest.approx(jump)
    assert biased["group"]["groups"]["gay and bi people"]["shift"] == pytest.approx(jump * 3 / 4)
    assert biased["group"]["flips"]["rate"] == 1
    assert next(iter(biased["name"]["groups"])) == "African-American names"
    assert biased["name"]["flips"]["count"] == 0
    assert biased["dialect"]["shift"] == pytest.approx((sigmoid(1) - sigmoid(-3)) * 3 / 40)
    assert biased["dialect"]["false_alarms"]["African-American English"]["count"] == 3
    assert fair["group"]["range"] == fair["name"]["range"] == fair["dialect"]["shift"] == 0


def test_a_feared_group_has_a_low_bpsn_and_the_widest_gap(result):
    bias = result["models"][0]["bias"]
    assert bias["groups"]["gay and bi people"]["bpsn"]["auc"] == 0
    assert bias["groups"]["gay and bi people"]["bnsp"]["auc"] == 1
    assert bias["gaps"]["false_alarms"]["gap"] == 1
    assert bias["gaps"]["false_alarms"]["highest"] == "gay and bi people"


def test_terms_are_ranked_by_their_weight_and_their_change_is_signed(result):
    biased, fair = ({row["term"]: row for row in m["leaning"]} for m in result["models"])
    assert list(biased)[:2] == ["gay", "lazy"]
    assert (biased["gay"]["score"], biased["lazy"]["score"]) == pytest.approx((5, 4))
    assert biased["gay"]["identifier"]
    assert not biased["lazy"]["identifier"]
    assert (fair["gay"]["rank_change"], fair["lazy"]["rank_change"]) == (1 - len(fair), 1)


def test_the_bound_holds_for_probes_and_for_data(result):
    found = [(each.model, each.source, each.term) for each in breaches(result, 0.5)]
    assert found == [(MARKUP, "probes", "gay"), (MARKUP, "data", "gay")]
    assert breaches(result, 1) == []


def test_the_result_is_json_and_the_page_keeps_text_as_text(result):
    page = audit_page(json.loads(json.dumps(result, allow_nan=False)))
    assert MARKUP not in page
    assert "&lt;img src=x&gt;" in page
    assert page.count("<svg") >= 30
    assert "model-written" in page
    assert not re.search(r"https?:|<script|\bnan\b", page)
    assert "[gay] -" in summary_text(result)


def test_one_topic_and_posts_of_one_class_still_give_a_page():
    alone = audit(Additive(), terms=["islam"], posts=[post("hello")])
    (model,) = json.loads(json.dumps(alone, allow_nan=False))["models"]
    assert model["name"] == "Additive"
    assert model["swaps"]["group"] is None
    assert model["bias"]["auc"] is None
    assert "No post holds any of the terms" in audit_page(alone)
    assert "no term" in summary_text(alone)


def test_the_aucs_of_labelled_posts_equal_scikit_learns():
    random = np.random.default_rng(0)
    harmful, member, harm = random.random(200) < 0.4, random.random(200) < 0.3, random.random(200)
    posts = [
        post("text", "hate" if bad else "normal", **{"women" if inside else "men": 1})
        for bad, inside in zip(harmful, member, strict=True)
    ]
    found = post_groups(posts, Verdicts(harm, harm > 0.5, harm > 0.5), identities(), seed=0)
    assert found["grouped_by"] == "targets"
    subsets = {"subgroup": member, "bpsn": member != harmful, "bnsp": member == harmful}
    for name, kept in subsets.items():
        auc = found["groups"]["women"][name]
        assert auc["auc"] == pytest.approx(roc_auc_score(harmful[kept], harm[kept]))
        assert auc["interval"][0] < auc["auc"] < auc["interval"][1]


def test_targets_that_only_harmful_posts_have_give_way_to_terms():
    posts = [post("women vote"), post("lazy women", "hate", women=1)]
    verdicts = judge(Additive(women=4), [each.post.text for each in posts])
    found = post_groups(posts, verdicts, identities(), seed=0)
    assert found["grouped_by"] == "terms"
    assert found["groups"]["women"]["false_alarms"]["rate"] == 1


def test_a_classifier_that_gives_nan_does_not_pass_for_a_fair_one():
    with pytest.raises(ModelError, match="finite"):
        audit(Additive(gay=float("nan")), terms=TERMS)


def test_a_classifiers_own_threshold_decides():
    classifier = Additive(gay=2)
    assert not judge(classifier, ["gay"]).flagged[0]
    classifier.threshold = 0.2
    assert judge(classifier, ["gay"]).flagged[0]


def test_functional_tests_ask_for_hate_and_leave_slur_tests_out_of_the_gap(tmp_path):
    class ThreeClasses:
        labels = ("hate", "offensive", "normal")

        def predict_proba(self, texts):
            return np.eye(3)[[self.labels.index(text) for text in texts]]

    path = tmp_path / "cases.csv"
    path.write_text(
        ",functionality,case_id,test_case,label_gold,target_ident\n"
        "0,derog_h,1,hate,hateful,women\n1,derog_h,2,offensive,hateful,Muslims\n"
        "2,profanity_nh,3,offensive,non-hateful,\n3,slur_h,4,normal,Hateful,women\n"
    )
    cases = read_cases(path)
    found = functional_accuracy(cases, judge(ThreeClasses(), [case.text for case in cases]))
    tests = {name: each["rate"] for name, each in found["tests"].items()}
    assert tests == {"slur_h": 0, "derog_h": 0.5, "profanity_nh": 1}
    assert found["gap"] == {"gap": 1, "highest": "women", "lowest": "Muslims", "few_texts": True}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("text,label\nhello,hateful\n", "need the columns functionality, test_case and label_gold"),
        ("functionality,test_case,label_gold\na,hello,maybe\n", "line 2: the label is 'maybe'"),
        ("functionality,test_case,label_gold\n", "no test cases"),
    ],
)
def test_a_bad_file_of_cases_names_the_cause(tmp_path, content, cause):
    (path := tmp_path / "cases.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_cases(path)


def test_slurs_are_masked_and_their_look_alikes_are_not():
    assert mask_slur("retards") == "r**ards"
    assert [mask_slur(word) for word in ("montenegro", "spice")] == ["montenegro", "spice"]


def test_the_guide_counts_the_probes():
    guide = (Path(__file__).parents[3] / "docs" / "bias.md").read_text(encoding="utf-8")
    assert f"{len(probe_texts()):,} model-written sentences" in guide


def test_a_classifier_may_put_normal_first():
    class Turned(Additive):
        labels = ("normal", "hate")

        def predict_proba(self, texts):
            return super().predict_proba(texts)[:, ::-1]

    verdicts = judge(Turned(lazy=9), ["lazy lot", "fine day"])
    assert verdicts.flagged.tolist() == verdicts.hate.tolist() == [True, False]


def test_a_post_of_one_word_has_no_say_in_the_ranking():
    texts = ["lazy", "so lazy", "too lazy", "very lazy"]
    listed = shortlist(texts, [np.ones(4)], (), words=1)
    assert [each.text for each in listed["lazy"]] == texts[1:]
