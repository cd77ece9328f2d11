import subprocess
import sys
from pathlib import Path

import pytest

from whyflag import Detector
from whyflag.corpora.corpus import read_examples
from whyflag.errors import InputError
from whyflag.models.folder import find_model
from whyflag.models.runtime import Runtime
from whyflag.training.networks import restore_network
from whyflag.training.recipe import Recipe
from whyflag.training.schedule import Schedule
from whyflag.training.train import train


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
    network = restore_network(folder)
    sequence = [101, 2017, 2024, 2019, 10041, 102]
    ((shipped, _),) = Runtime(folder / "model.onnx").run([sequence])
    assert network.run([sequence])[0][0].tolist() == pytest.approx(shipped.tolist(), abs=0.3)


def test_nothing_is_overwritten_unasked(spam_model, posts):
    corpora = {"posts": read_examples(posts)}
    with pytest.raises(InputError, match="--overwrite"):
        train(corpora, Recipe(), spam_model)
    with pytest.raises(InputError, match="more than a model"):
        train(corpora, Recipe(), posts.parent, overwrite=True)


def test_a_student_learns_from_its_teacher_and_not_from_wrong_labels(
    spam_model, posts, tiny_encoder, tmp_path
):
    swapped = posts.read_text().replace(";Spam", ";x").replace(";ok", ";Spam").replace(";x", ";ok")
    (tmp_path / "swapped.csv").write_text(swapped)
    recipe = Recipe(
        base=str(tiny_encoder),
        layers=(0,),
        teacher=str(spam_model),
        teacher_weight=1,
        schedule=Schedule(epochs=8, learning_rate=1e-3),
    )
    train({"posts": read_examples(tmp_path / "swapped.csv")}, recipe, tmp_path / "student")
    texts = ["we want casino here", "we want apples here"]
    spam, fine = Detector.load(tmp_path / "student").predict_proba(texts)[:, 0]
    assert spam > 0.5 > fine
