import numpy as np
import pytest

from whyflag.errors import InputError, ModelError
from whyflag.explain import MaskingEngine, explainer, masking

MASKING = ["occlusion", "lime", "lime-hatexplain", "shapley", "soc"]
POST = "i do not say that all of them are bad people at heart"


@pytest.mark.parametrize("batch_size", [1, 7, 512])
def test_occlusion_gives_each_position_its_share_of_the_margin(toy, batch_size):
    model = toy.of_margin(lambda w: 2 * w.count("bad") - w.count("kind") + 3 * (w[:1] == ["so"]))
    made = explainer("occlusion", model, batch_size=batch_size)
    hate, normal = made.explain(["so bad so kind bad"] * 2, labels=["hate", "normal"])
    assert hate.scores == pytest.approx([3, 2, 0, -1, 2])
    assert normal.scores == pytest.approx(-hate.scores)
    assert max(map(len, model.batches)) <= batch_size


def test_no_text_is_scored_twice_and_batches_go_by_length_across_posts(tangled):
    engine = MaskingEngine(tangled)
    explainer("occlusion", engine).explain([POST, "bad bad them", POST], labels=["hate"] * 3)
    (batch,) = tangled.batches
    assert batch == sorted(batch, key=len) and "bad them" in batch
    for method in MASKING:
        explainer(method, engine, samples=30).explain([POST, "bad bad them"])
    assert len(tangled.seen) == len(set(tangled.seen)) == engine.passes


@pytest.mark.parametrize("method", MASKING)
def test_a_result_depends_on_the_seed_and_on_nothing_else(tangled, method, monkeypatch):
    (alone,) = explainer(method, tangled, seed=3, samples=40).explain([POST])
    monkeypatch.setattr(masking, "REMEMBERED_TEXTS", 10)
    monkeypatch.setattr(masking, "WAITING_CHARACTERS", 200)
    used = explainer(method, tangled, seed=3, samples=40, batch_size=5)
    used.explain(["something else came first"])
    _, empty, among = used.explain(["them", " ", POST])
    assert among.scores.tolist() == alone.scores.tolist()
    assert len(empty.scores) == 0 and len(used.engine._known) == 10
    (other,) = explainer(method, tangled, seed=4, samples=40).explain([POST])
    assert (other.scores.tolist() == alone.scores.tolist()) == (method == "occlusion")


@pytest.mark.parametrize("method", MASKING)
def test_the_stated_cost_is_a_bound_and_the_budget_refuses_before_any_pass(tangled, method):
    cost = explainer(method, tangled, samples=50).cost(POST)
    with pytest.raises(InputError, match="budget"):
        explainer(method, tangled, samples=50, budget=cost.characters - 1).explain([POST])
    assert not tangled.seen
    explainer(method, tangled, samples=50, budget=cost.characters).explain([POST])
    assert 1 < len(tangled.seen) <= cost.passes


def test_a_long_post_costs_in_step_with_its_length(toy):
    made = explainer("occlusion", toy.of_margin(lambda words: words.count("bad")))
    text = " ".join("bad" if at == 650 else f"w{at}" for at in range(700))
    (found,) = made.explain([text])
    assert np.flatnonzero(found.scores.round(9)).tolist() == [650]
    assert found.to_dict()["warnings"] == ["explained_by_passage"]
    assert made.cost("word " * 6000).characters == 10 * made.cost("word " * 600).characters


def test_the_predicted_label_follows_the_threshold(toy):
    model = toy(lambda words: 0.3)
    assert MaskingEngine(model).predicted_labels(["a"]) == ["normal"]
    model.threshold = 0.25
    assert MaskingEngine(model).predicted_labels(["a"]) == ["hate"]


def test_margins_of_certain_and_of_multi_label_rows():
    rows = np.array([[0.6, 0.3, 0.1], [0.9, 0.8, 0.1], [1, 0, 0]])
    assert masking.on_scale(rows, 0, "margin") == pytest.approx(np.log([1.5, 9, 1e15]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"texts": "one"}, "list of texts"),
        ({"texts": ["a"], "labels": ["rude"]}, "use hate, normal"),
        ({"texts": ["a"], "labels": []}, "one entry"),
        ({"texts": ["abc"], "words": [[(0, 2), (1, 3)]]}, "overlap"),
        ({"texts": ["a" * 1_000_001]}, "1 MB"),
    ],
)
def test_bad_arguments(tangled, arguments, message):
    with pytest.raises(InputError, match=message):
        explainer("occlusion", tangled).explain(**arguments)


def test_a_classifier_that_gives_no_probabilities_is_named(toy):
    with pytest.raises(ModelError, match="finite probabilities"):
        explainer("occlusion", toy(lambda words: np.nan)).explain(["a"])
