import json
import shutil

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import pipeline

from whyflag.errors import ModelError
from whyflag.models.hub_classes import read_classes
from whyflag.models.loading import load_model

TEXTS = ["those people are vermin", "you idiots", "they are kind , the people are kind .", "a"]


@pytest.fixture(scope="module")
def model(folder_of):
    return load_model(folder_of("hub"))


def reference(folder):
    found = pipeline("text-classification", str(folder), top_k=None, device="cpu")(TEXTS)
    return [{each["label"]: each["score"] for each in row} for row in found]


def scores(folder):
    model = load_model(folder)
    return [dict(zip(model.labels, row, strict=True)) for row in model.predict_proba(TEXTS)]


def test_single_label_scores_are_those_of_transformers(folder_of):
    for ours, theirs in zip(scores(folder_of("hub")), reference(folder_of("hub")), strict=True):
        theirs["normal"] = theirs.pop("neither")
        assert ours == pytest.approx(theirs, abs=1e-5)


def test_independent_scores_stay_and_normal_is_one_less_the_highest(folder_of, hub_folder):
    for folder in (folder_of("multi-label"), hub_folder("toxic")):
        for ours, theirs in zip(scores(folder), reference(folder), strict=True):
            assert ours == pytest.approx(theirs | {"normal": 1 - max(theirs.values())}, abs=1e-5)


def test_a_single_output_for_harmlessness_is_turned_round(hub_folder):
    for ours, theirs in zip(scores(hub_folder("safe")), reference(hub_folder("safe")), strict=True):
        expected = {"not safe": 1 - theirs["safe"], "normal": theirs["safe"]}
        assert ours == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("names", "harmful", "warned"),
    [
        ("toxic non-toxic", "toxic", False),
        ("hate nothate", "hate", False),
        ("HATE NON_HATE", "HATE", False),
        ("HOF NOT", "HOF", False),
        ("not_safe safe", "not_safe", False),
        ("nonsense notorious OK", "nonsense notorious", False),
        ("hate_speech Normal offensive", "hate_speech offensive", False),
        ("LABEL_1_violent LABEL_0_acceptable", "LABEL_1_violent", False),
        ("LABEL_0 LABEL_1", "LABEL_1", False),
        ("LABEL_0 LABEL_1 LABEL_2", "LABEL_1 LABEL_2", True),
        ("NEGATIVE POSITIVE", "NEGATIVE", True),
        ("negative neutral positive", "negative", True),
        ("sport politics", "politics", True),
        ("fine ok", "ok", True),
    ],
)
def test_the_harmless_class_is_told_by_its_name_or_else_announced(names, harmful, warned, caplog):
    classes = read_classes("m", names.split(), independent=False)
    assert classes.labels == (*harmful.split(), "normal")
    assert ("will be reported as normal" in caplog.text) == warned


def test_an_output_for_the_mention_of_a_group_flags_nothing():
    classes = read_classes("m", ["toxicity", "muslim", "threat", "female"], independent=True)
    assert (classes.labels, classes.harmful) == (("toxicity", "threat", "normal"), [0, 2])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(1, 130))
def test_windows_cover_a_post_and_fit_the_network(model, words):
    windows = model.windows("kind " * words)
    assert all(len(ids) == len(offsets) <= 32 for ids, offsets in windows)
    assert {(ids[0], ids[-1]) for ids, _ in windows} == {(2, 3)}
    covered = {place for _, offsets in windows for place in offsets[1:-1]}
    assert covered == {(5 * at, 5 * at + 4) for at in range(words)}
    assert (len(windows) == 1) == (words <= 30)


def test_a_long_post_is_as_harmful_as_its_worst_window(model):
    text = "they are kind . " * 20 + "those people are vermin , you idiots"
    logits = [model.network(torch.tensor([ids])).logits for ids, _ in model.windows(text)]
    rows = model.probabilities(torch.cat(logits)).detach().numpy()
    assert model.predict_proba([text])[0] == pytest.approx(rows[rows[:, -1].argmin()], abs=1e-5)


def test_a_words_attention_is_that_of_its_pieces(model):
    ((spans, shares),) = model.own_scores(["you kinds"], ["hate"], "attention")
    (window,) = model.windows("you kinds")
    layers = model.network(torch.tensor([window.ids]), output_attentions=True).attentions
    pieces = layers[-1][0, :, 0].mean(0).detach().numpy()
    assert spans == [(0, 3), (4, 9)]
    assert shares == pytest.approx(np.array([pieces[1], pieces[2:4].sum()]))


def test_what_is_no_safe_classifier_is_refused(folder_of, hub_folder, tmp_path):
    def spoiled(name, source, *missing, **changes):
        folder = shutil.copytree(source, tmp_path / name, ignore=shutil.ignore_patterns(*missing))
        config = json.loads((folder / "config.json").read_text())
        (folder / "config.json").write_text(json.dumps(config | changes))
        return folder

    good, encoder = folder_of("hub"), hub_folder("a", "b", head="BertModel")
    coded = spoiled("coded", good, model_type="own", auto_map={"AutoConfig": "own.Config"})
    (coded / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    for folder, message in [
        (encoder, "not a text classifier"),
        (spoiled("headless", encoder, architectures=None), "no trained classifier"),
        (spoiled("pickled", good, "*.safetensors"), "no pickled weights"),
        (spoiled("mute", good, "tokenizer*", "vocab*"), "tokenizer"),
        (coded, "runs no code"),
    ]:
        with pytest.raises(ModelError, match=message):
            load_model(folder)
    assert not (tmp_path / "ran").exists()
