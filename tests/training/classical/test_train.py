from random import Random

import numpy as np
import pytest

from whyflag import Detector
from whyflag.corpora.examples import HARMLESS, HATE, OFFENSIVE, Example
from whyflag.errors import InputError, ModelError
from whyflag.models.loading import load_model
from whyflag.training.classical.fitting import likeliest_label
from whyflag.training.classical.train import KINDS, as_matrix, new_estimator, train_classical

FILLERS = "we they are here late busy today again the people town work school rain elves".split()


def noisy(classes, count=300):
    """Posts whose cue word is right four times in five, so that trees grow deep."""
    random = Random(0)
    cues = dict(zip([HARMLESS, OFFENSIVE, HATE], ["kind", "idiots", "vermin"], strict=True))
    examples = []
    for at in range(count):
        vote = random.choice(classes)
        cue = cues[vote if random.random() < 0.8 else random.choice(classes)]
        text = " ".join([*random.choices(FILLERS, k=5), cue])
        examples.append(Example(text, {vote: 1.0}, "val" if at % 3 == 0 else "train"))
    return examples


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("classes", [[HATE, HARMLESS], [HATE, OFFENSIVE, HARMLESS]])
def test_probabilities_are_those_of_scikit_learn(kind, classes, tmp_path):
    examples = noisy(classes)
    train_classical(examples, tmp_path, kind=kind, class_weights={"normal": 0.1}, seed=3)
    model, training = load_model(tmp_path), [e for e in examples if e.split == "train"]
    weights = dict(enumerate([*[1.0] * (len(classes) - 1), 0.1]))
    expected = new_estimator(kind, weights, 3).fit(
        as_matrix(model.features, [e.text for e in training]),
        [classes.index(*e.votes) for e in training],
    )
    texts = [*(e.text for e in examples), "zzz", " ".join(FILLERS)]
    theirs = expected.predict_proba(as_matrix(model.features, texts))
    assert model.predict_proba(texts) == pytest.approx(theirs, abs=1e-12)


@pytest.mark.parametrize("kind", KINDS)
def test_evidence_is_the_word_that_was_learned(kind, tmp_path):
    train_classical(noisy([OFFENSIVE, HARMLESS]), tmp_path, kind=kind, name="mine")
    decision = Detector.load(tmp_path).check("Today, IDIOTS came to town")
    assert (decision.model, [word.text for word in decision.evidence]) == ("mine", ["IDIOTS"])
    assert "| Posts | Precision" in (tmp_path / "README.md").read_text()


def test_features_are_the_presence_of_word_pieces(tmp_path):
    texts = {"Unkindly, a RAT! I rat.": HATE, "слово 猫": HARMLESS}
    train_classical([Example(text, {vote: 1.0}) for text, vote in texts.items()], tmp_path)
    model = load_model(tmp_path)
    assert model.features.vocabulary == ["kind", "ly", "rat", "un", "слово", "猫"]
    once, often = model.predict_proba(["rat", "rat, RAT rat"]).tolist()
    assert once == often


def test_removed_terms_are_unseen_in_training_and_at_run_time(tmp_path):
    train_classical(noisy([HATE, HARMLESS]), tmp_path, removed_terms=["vermin", "kind people"])
    model = load_model(tmp_path)
    assert {"kind", "vermin"} & set(model.features.vocabulary) == {"kind"}
    rows = model.predict_proba(["we are", "we are Vermin", "we are kind people", "we are kind"])
    assert rows[0].tolist() == rows[1].tolist() == rows[2].tolist() != rows[3].tolist()


def test_the_threshold_is_the_best_on_validation_posts(tmp_path):
    examples = noisy([HATE, HARMLESS])
    ignored = [Example("kind", {HATE: 1.0}, "test")] * 500
    train_classical(examples + ignored, tmp_path, class_weights={"normal": 0.05})
    model, held_out = load_model(tmp_path), [e for e in examples if e.split == "val"]
    harm = model.predict_proba([e.text for e in held_out])[:, 0]
    gold = np.array([HATE in e.votes for e in held_out])

    def f1(least):
        return 2 * (gold & (harm >= least)).sum() / (gold.sum() + (harm >= least).sum())

    assert f1(model.threshold) == max(f1(step / 100) for step in range(2, 99)) > f1(0.5)


def test_a_tie_of_votes_goes_to_the_milder_class():
    assert likeliest_label(Example("", {HATE: 0.5, HARMLESS: 0.5})) == "normal"
    assert likeliest_label(Example("", {HATE | OFFENSIVE: 1.0})) == "offensive"
    assert likeliest_label(Example("", {HATE: 0.6, HARMLESS: 0.4})) == "hate"


@pytest.mark.parametrize(
    ("examples", "options", "message"),
    [
        (noisy([HATE]), {}, "a harmless class and at least one other"),
        (noisy([HATE, HARMLESS]), {"class_weights": {"spam": 2}}, "any of: hate, normal"),
        (noisy([HATE, HARMLESS]), {"class_weights": {"hate": 0}}, "above 0"),
        (noisy([HATE, HARMLESS]), {"kind": "svm"}, "bag-of-words or random-forest"),
        ([Example("!", {HATE: 1.0}), Example("?", {HARMLESS: 1.0})], {}, "no words"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(examples, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        train_classical(examples, tmp_path, **options)
    assert not any(tmp_path.iterdir())


def test_arrays_that_loop_or_hold_objects_are_refused(tmp_path):
    train_classical(noisy([HATE, HARMLESS], 30), tmp_path, kind="random-forest")
    with np.load(tmp_path / "arrays.npz") as stored:
        arrays = dict(stored)
    for change in ({"if_present": 0 * arrays["if_present"]}, {"roots": np.array([{}])}):
        np.savez(tmp_path / "arrays.npz", **arrays | change)
        with pytest.raises(ModelError, match="damaged"):
            load_model(tmp_path)
