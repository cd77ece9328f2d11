"""What every kind of model promises, alone and inside a detector."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest

from whyflag import Detector
from whyflag.errors import ModelError
from whyflag.models.group import GroupClassifier
from whyflag.models.loading import copy_model, load_model

FOLDERS = ["bag-of-words", "random-forest", "union", "vote", "per-class", "hub", "multi-label"]
TEXTS = [
    "those people are vermin",
    "They are kind, you IDIOTS!",
    "we are late",
    "idiots",
    "",
    " \n",
    "?!",
    "café 👎🏽 \ud800 morons\x00",
    "Это просто слова",
    "we are here and they are busy. " * 12 + "you are morons",
]


@pytest.fixture(scope="module", params=["multitask", "encoder", "group", *FOLDERS])
def model(request, folder_of):
    if request.param == "group":
        return GroupClassifier(load_model(), "Women", 0.4)
    return load_model(folder_of(request.param), threads=1)


def test_it_names_itself_and_ends_with_normal(model):
    assert model.name
    assert 0 < model.threshold <= 1
    assert model.labels.index("normal") == len(model.labels) - 1 > 0


def test_it_gives_a_row_of_probabilities_for_each_text(model):
    rows = model.predict_proba(TEXTS)
    assert (rows.shape, rows.dtype) == ((len(TEXTS), len(model.labels)), np.float64)
    assert ((rows >= 0) & (rows <= 1)).all()
    harm = rows[:, :-1].max(1) if getattr(model, "multi_label", False) else rows[:, :-1].sum(1)
    assert harm + rows[:, -1] == pytest.approx(1)
    assert model.predict_proba([]).shape == (0, len(model.labels))
    assert model.predict_proba(["", " \n"])[:, -1].tolist() == [1, 1]


def test_a_row_is_the_same_alone_in_a_batch_and_on_threads(model):
    with ThreadPoolExecutor(3) as pool:
        alone = np.concatenate(list(pool.map(model.predict_proba, ([t] for t in TEXTS))))
    # torch's last bits change with a batch's shape.
    allowed = 1e-5 if hasattr(model, "tokenizer") else 0
    assert np.abs(alone - model.predict_proba(TEXTS)).max() <= allowed


def test_its_own_scores_fit_the_text(model):
    assert model.own_methods
    for method in model.own_methods:
        for label in (model.labels[0], "normal"):
            found = model.own_scores(TEXTS, [label] * len(TEXTS), method)
            for text, (spans, scores) in zip(TEXTS, found, strict=True):
                assert scores.shape == (len(spans),)
                assert np.isfinite(scores).all()
                assert all(0 <= start < end <= len(text) for start, end in spans)
            assert [TEXTS[0][slice(*span)] for span in found[0].spans] == TEXTS[0].split()


def test_a_decision_has_the_models_scores_and_a_few_whole_words(model):
    detector = Detector.load(model, threshold=1e-4)
    decisions = list(detector.check_many(TEXTS))
    assert decisions[0].flagged
    for text, decision, row in zip(TEXTS, decisions, detector.predict_proba(TEXTS), strict=True):
        assert tuple(decision.scores) == model.labels
        assert list(decision.scores.values()) == pytest.approx(row, abs=1e-4)
        assert decision.flagged == (1 - row[-1] >= 1e-4)
        assert bool(decision.evidence) == (decision.flagged and text != "?!")
        assert all(left.end <= right.start for left, right in pairwise(decision.evidence))
        for start, end, word, score in (tuple(e.to_dict().values())[:4] for e in decision.evidence):
            assert (word, 0 <= score <= 1) == (text[start:end], True)
            assert not (text[start - 1 : start] + text[end : end + 1]).isalpha()
        json.dumps(decision.to_dict(), allow_nan=False)
    assert len(decisions[0].evidence) < len(TEXTS[0].split())
    assert [d.warnings for d in decisions[-3:]] == [[], ["unreadable_script"], []]


def test_a_users_rules_overrule_it(model, tmp_path):
    (tmp_path / "own.toml").write_text(
        'version = 1\n[[rule]]\nname = "own"\nlabel = "spam"\nmatch = "coupon"\n'
        '[[rule]]\nname = "banter"\naction = "allow"\nmatch = "idiot"\n'
    )
    detector = Detector.load(model, rules=tmp_path / "own.toml")
    texts = ["a coupon", "idiots", "you are idiots and morons", "we are late"]
    decisions = list(detector.check_many(texts))
    assert (decisions[0].label, decisions[0].rules) == ("spam", ["own"])
    assert tuple(decisions[0].model_scores) == model.labels
    assert not decisions[1].flagged
    scores = np.array([list(decision.scores.values()) for decision in decisions])
    assert detector.predict_proba(texts) == pytest.approx(scores, abs=1e-4)


@pytest.mark.parametrize("kind", FOLDERS)
def test_a_copy_stands_alone_and_holds_no_pickle(kind, folder_of, tmp_path):
    copy_model(folder_of(kind), tmp_path / "copy")
    files = [path for path in (tmp_path / "copy").rglob("*") if path.is_file()]
    assert {path.suffix for path in files} <= {".json", ".md", ".npz", ".toml", ".safetensors"}
    original, copy = (
        load_model(f).predict_proba(TEXTS) for f in (folder_of(kind), tmp_path / "copy")
    )
    assert copy.tolist() == original.tolist()


@pytest.mark.parametrize("kind", FOLDERS[:-1])
def test_each_damaged_file_is_a_clear_error(kind, folder_of, tmp_path):
    copy = shutil.copytree(folder_of(kind), tmp_path / "copy")
    for path in [*copy.glob("*.json"), *copy.glob("*.npz"), *copy.glob("*.safetensors")]:
        whole = path.read_bytes()
        path.write_bytes(whole[: len(whole) // 2])
        with pytest.raises(ModelError, match=r"damaged|cannot open"):
            load_model(copy)
        path.write_bytes(whole)
