"""LIME and Shapley values against known answers, and against the lime and shap packages."""

from itertools import permutations

import numpy as np
import pytest

from whyflag.explain import explainer, spaced_spans

POST = "i do not say that all of them are bad people at heart"
LONG = " ".join([*(f"w{at}" for at in range(22)), "bad", "them", "bad"])


def scores(method, model, text, **options):
    made = explainer(method, model, **options)
    return made.explain([text], labels=["hate"], words=[spaced_spans(text)])[0].scores


def hate(model, words):
    return model.predict_proba([" ".join(words)])[0, 0]


@pytest.mark.parametrize("batch_size", [1, 9, 512])
def test_a_short_post_gets_shapleys_definition(tangled, batch_size):
    words = "not them very bad them".split()
    expected = np.zeros(5)
    for order in permutations(range(5)):
        steps = [hate(tangled, [words[at] for at in sorted(order[:n])]) for n in range(6)]
        expected[list(order)] += np.diff(steps) / 120
    found = scores("shapley", tangled, " ".join(words), batch_size=batch_size)
    assert found == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("batch_size", [3, 512])
@pytest.mark.parametrize(("method", "within"), [("shapley", 1e-6), ("lime", 0.005)])
def test_an_additive_model_gives_back_its_weights(toy, method, within, batch_size):
    model = toy(lambda words: 0.3 + 0.25 * words.count("bad") - 0.2 * words.count("them"))
    found = scores(method, model, LONG, batch_size=batch_size)
    assert found == pytest.approx([0] * 22 + [0.25, -0.2, 0.25], abs=within)


def test_words_that_only_work_together_share_the_credit(toy):
    model = toy(lambda words: float({"w3", "w9", "them"} <= set(words)))
    expected = np.isin(LONG.split(), ["w3", "w9", "them"]) / 3
    assert scores("shapley", model, LONG) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("samples", [2, 5, 30, 300])
@pytest.mark.parametrize("text", ["bad", "bad them", POST, LONG])
def test_any_number_of_samples_adds_up_and_stays_in_range(tangled, text, samples):
    found = scores("shapley", tangled, text, samples=samples)
    assert found.sum() == pytest.approx(hate(tangled, text.split()) - hate(tangled, []))
    assert abs(found).max() < 1 and abs(scores("lime", tangled, text, samples=samples)).max() < 1


def test_effort_bounds_what_is_read(tangled):
    scores("shapley", tangled, LONG, samples=400, effort=1)
    assert 390 < len(tangled.seen) <= 400  # the repeated word makes some texts alike
    tangled.batches.clear()
    scores("shapley", tangled, LONG, samples=400)
    assert sum(len(text.split()) for text in tangled.seen) < 0.4 * 400 * 25 / 2


def test_shapley_agrees_with_shap(tangled):
    shap = pytest.importorskip("shap")
    words = np.array(POST.split())
    peer = shap.KernelExplainer(
        lambda masks: np.array([hate(tangled, words[mask > 0]) for mask in masks]),
        np.zeros((1, 13)),
    )
    exact = peer.shap_values(np.ones(13), nsamples=2**13, l1_reg=False, silent=True)
    assert scores("shapley", tangled, POST, samples=2**13) == pytest.approx(exact, abs=1e-9)
    assert scores("shapley", tangled, POST) == pytest.approx(exact, abs=0.005)


def limes(model, *, features, samples, **options):
    lime_text = pytest.importorskip("lime.lime_text")
    peer = lime_text.LimeTextExplainer(split_expression=str.split, bow=False, **options)
    found = peer.explain_instance(
        POST, model.predict_proba, labels=[0], num_features=features, num_samples=samples
    )
    return np.array([dict(found.as_map()[0]).get(at, 0) for at in range(13)])


@pytest.mark.parametrize("features", [3, 13])
def test_lime_agrees_with_lime(tangled, features):
    theirs = limes(tangled, features=features, samples=5000, mask_string="", random_state=0)
    assert scores("lime", tangled, POST, features=features) == pytest.approx(theirs, abs=0.02)


@pytest.mark.parametrize("features", [6, 8])
def test_the_published_settings_give_limes_very_weights(tangled, features):
    theirs = limes(tangled, features=features, samples=100, random_state=333).clip(0)
    assert scores("lime-hatexplain", tangled, POST, features=features) == pytest.approx(theirs)
