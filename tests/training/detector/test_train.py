import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from whyflag import Detector
from whyflag.corpora.corpus import read_examples
from whyflag.errors import InputError
from whyflag.models.folder import Manifest, find_model
from whyflag.models.runtime import Runtime
from whyflag.training.detector.network import DetectorNetwork
from whyflag.training.detector.recipe import Recipe
from whyflag.training.detector.train import train
from whyflag.training.encoder import build_encoder
from whyflag.training.export import restore
from whyflag.training.loop import Schedule

PARTS = [
    ["we", "they", "people", "friends", "students", "teachers"],
    ["want", "like", "bring", "found", "sell"],
    ["apples", "books", "tickets", "casino"],
    ["today", "here", "now", "again", "online"],
]


@pytest.fixture(scope="module")
def posts(tmp_path_factory):
    path = tmp_path_factory.mktemp("posts") / "posts.csv"
    rows = (f"{' '.join(w)};{'Spam' if 'casino' in w else 'ok'}\n" for w in product(*PARTS))
    path.write_text("Message;Label\n" + "".join(rows))
    return path


@pytest.fixture(scope="module")
def tiny_encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "?", *(w for p in PARTS for w in p)]
    BertTokenizer(vocab={word: at for at, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 160, "intermediate_size": 160, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=200, num_hidden_layers=1, **shape)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def spam_model(posts, tiny_encoder, tmp_path_factory):
    output = tmp_path_factory.mktemp("models") / "spam"
    program = Path(sys.executable).with_name("whyflag")
    options = ["--base", tiny_encoder, "--learning-rate", "1e-3", "--epochs", "8"]
    done = subprocess.run([program, "train", posts, "-o", output, *options], capture_output=True)
    assert done.returncode == 0, done.stderr
    assert b"epoch 8/8" in done.stderr
    return output


def test_a_users_classes_are_learned_with_their_reason(spam_model):
    detector = Detector.load(spam_model)
    decision = detector.check("students sell c4sino now")
    assert (decision.label, list(decision.scores)) == ("Spam", ["Spam", "normal"])
    assert [span.text for span in decision.evidence] == ["c4sino"]
    assert detector.check("students sell books now").label == "normal"
    assert "| posts.csv |" in (spam_model / "README.md").read_text()
    assert [path.name for path in spam_model.parent.iterdir()] == ["spam"]


def test_a_model_folder_can_be_trained_further(spam_model, posts, tmp_path):
    # Too little training to learn anything: what the model knows must come from its base.
    schedule = Schedule(epochs=1, learning_rate=1e-9, head_learning_rate=1e-9)
    recipe = Recipe(base=str(spam_model), schedule=schedule)
    train({"posts": read_examples(posts)}, recipe, tmp_path / "further")
    texts = ["we want casino here", "we want apples here"]
    assert [d.label for d in Detector.load(tmp_path / "further").check_many(texts)] == [
        "Spam",
        "normal",
    ]


def test_fine_tuning_the_embedded_model_invents_no_targets(tmp_path):
    things = ["bike", "soup", "garden", "team", "laptop", "dog"]
    rows = [f"my {t} is fine,ok\nyour {t} is stupid,rude\n" for t in things]
    (tmp_path / "posts.csv").write_text("text,label\n" + "".join(rows))
    recipe = Recipe(schedule=Schedule(epochs=30))
    train({"posts": read_examples(tmp_path / "posts.csv")}, recipe, tmp_path / "model")
    decision = Detector.load(tmp_path / "model").check("you idiot")
    assert (decision.label, decision.targets) == ("rude", [])


def test_the_shipped_weights_return_to_torch():
    folder = find_model("default")
    manifest = Manifest.load(folder)
    outputs = len(manifest.labels) + len(manifest.groups)
    network = DetectorNetwork(build_encoder(manifest.encoder), outputs=outputs).eval()
    restore(network, folder / "model.onnx")
    sequence = [101, 2017, 2024, 2019, 10041, 102]
    ((shipped, _),) = Runtime(folder / "model.onnx").run([sequence])
    assert network.run([sequence])[0][0].tolist() == pytest.approx(shipped.tolist(), abs=0.3)


def test_nothing_is_overwritten_unasked(spam_model, posts):
    corpora = {"posts": read_examples(posts)}
    with pytest.raises(InputError, match="--overwrite"):
        train(corpora, Recipe(), spam_model)
    with pytest.raises(InputError, match="more than a model"):
        train(corpora, Recipe(), posts.parent, overwrite=True)
