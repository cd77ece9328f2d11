import pytest

from whyflag import Detector
from whyflag.corpora.examples import HARMLESS, HATE, Example
from whyflag.errors import InputError
from whyflag.explain import default_method, explainer, spaced_spans

RULES = """
version = 1

[[rule]]
name = "pests"
label = "hate"
match = ["(a / pest :nsubj (b / .*))"]

[[rule]]
name = "garden"
action = "allow"
label = "normal"
match = ["(a / pest :nsubj (b / slug))"]
"""
POST = "Cats are pests. Dogs are pests."


@pytest.fixture(scope="module")
def default():
    return Detector.load()


@pytest.fixture(scope="module")
def rule_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "pests.toml"
    path.write_text(RULES)
    return path


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("rule", [1, 0, 1, 1, 0, 1]),
        ("all", [1, 0, 1, 1, 0, 1]),
        ("first", [1, 0, 1, 0, 0, 0]),
        ("named", [0, 0, 1, 0, 0, 1]),
    ],
)
def test_a_rules_words(rule_file, words, expected):
    made = explainer("rules", Detector.load(rule_file), rule_words=words)
    hate, normal = made.explain([POST] * 2, labels=["hate", "normal"])
    assert hate.scores.tolist() == (-normal.scores).tolist() == expected


def test_allowed_words_speak_for_normal(rule_file):
    (found,) = explainer("rules", Detector.load(rule_file)).explain(["Slugs are pests."])
    assert (found.label, found.scores.tolist()) == ("normal", [1, 0, 1])


def test_own_scores_are_the_evidence_on_the_callers_words(default):
    text = "You are an i d i o t, @sam!"
    (evidence,) = [word for word in default.check(text).evidence if "d" in word.text]
    (found,) = explainer("model", default).explain([text], words=[spaced_spans(text)])
    assert found.scores[3:] == pytest.approx([evidence.score] * 5 + [0], abs=1e-4)
    (attention,) = explainer("attention", default).explain(["You are an idiot"])
    assert attention.scores.sum() == pytest.approx(1) and attention.top(1) == [3]


def test_the_default_is_the_best_cheap_method(default, rule_file, tangled):
    models = [default, Detector.load(rule_file), Detector.load(rules=rule_file), tangled]
    assert list(map(default_method, models)) == ["model", "rules", "occlusion", "occlusion"]
    assert explainer("SHAP", tangled).method == "shapley"


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("rules", "no rules"),
        ("model", "use occlusion"),
        ("attention", "no att"),
        ("x", "use rules"),
    ],
)
def test_a_method_that_does_not_apply_names_those_that_do(tangled, method, message):
    with pytest.raises(InputError, match=message):
        explainer(method, tangled)


def test_the_default_shows_only_the_shipped_rules_that_it_cites(default):
    texts = ["All those muzzies are vermin.", "The sky is blue."]
    cited, plain = explainer("rules", default).explain(texts)
    assert default.check(texts[0]).rules and cited.scores[2] == 1 and not plain.scores.any()


def test_an_ensemble_is_explained_by_its_own_rules(rule_file, tmp_path):
    ensemble = pytest.importorskip("whyflag.training.classical.ensemble")
    examples = [Example(POST, {HATE: 1}, "val"), Example("Hello.", {HARMLESS: 1}, "val")]
    ensemble.write_ensemble("default", [rule_file], examples, tmp_path, method="union")
    (found,) = explainer("rules", Detector.load(tmp_path)).explain([POST], labels=["hate"])
    assert found.scores.tolist() == [1, 0, 1, 1, 0, 1]
