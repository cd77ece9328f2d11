import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from whyflag import Detector
from whyflag.errors import ModelError
from whyflag.models import hub_files
from whyflag.models.group import GroupClassifier
from whyflag.models.loading import load_model, model_folder


@pytest.fixture
def asked(monkeypatch, tmp_path):
    """The names that go to the hub, from a folder that holds the model `models/mine`."""
    names = []

    def download(name, *_):
        names.append(name)
        raise OSError("404\nand more")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models" / "mine").mkdir(parents=True)
    (tmp_path / "models" / "mine" / "manifest.json").touch()
    return names


@pytest.mark.parametrize(
    "path",
    [
        "mine",
        "./a",
        "../a",
        "/a/b",
        "~/a",
        "a/b/c",
        "a/b/",
        "a\\b",
        "a b/c",
        "a/model.onnx",
        "models/other",
        "models",
        "",
        Path("a/b"),
        "x" * 5000,
        "a\0b",
    ],
)
def test_what_looks_like_a_path_is_never_sent_to_the_hub(asked, path):
    with pytest.raises(ModelError, match="is no model"):
        Detector.load(path)
    assert asked == []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("models/mien", "models/mine"), ("modles/mine", "models/mine"), ("defualt", "default")],
)
def test_a_slip_of_the_finger_is_pointed_out(asked, typed, meant):
    with pytest.raises(ModelError, match=f"Did you mean '{meant}'"):
        load_model(typed)
    assert asked == []


@pytest.mark.parametrize("name", ["someone/some-model", "hf:models/other", "hf:bare"])
def test_a_hub_name_is_asked_for(asked, name):
    with pytest.raises(ModelError, match=r"no folder here.*\(404\)"):
        load_model(name)
    assert asked == [name.removeprefix("hf:")]


def test_a_cached_model_opens_without_the_hub(asked, hub_folder, monkeypatch):
    folder = hub_folder("hate", "neither", "offensive")
    monkeypatch.setattr(
        "huggingface_hub.try_to_load_from_cache", lambda _, file: str(folder / file)
    )
    assert (load_model("someone/cached").name, asked) == ("someone/cached", [])
    assert model_folder("someone/cached") == folder


def test_without_torch_the_extra_is_named_before_any_download(asked, monkeypatch):
    monkeypatch.setattr(hub_files, "find_spec", lambda _: None)
    with pytest.raises(ModelError, match=r"whyflag\[train\]"):
        load_model("someone/some-model")
    assert asked == []


@pytest.mark.parametrize("kind", ["os.system", ["encoder"]])
def test_a_manifest_cannot_name_a_kind_of_its_own(tmp_path, kind):
    (tmp_path / "manifest.json").write_text(json.dumps({"format": 1, "kind": kind}))
    with pytest.raises(ModelError, match=r"upgrade whyflag|damaged"):
        load_model(tmp_path)


def test_a_folder_of_the_first_release_opens(tmp_path):
    folder = shutil.copytree(model_folder("default"), tmp_path / "old")
    content = json.loads((folder / "manifest.json").read_text())
    first = "format kind name labels groups scripts calibration encoder".split()
    (folder / "manifest.json").write_text(json.dumps({key: content[key] for key in first}))
    text = "Refugees are vermin."
    assert Detector.load(folder).check(text) == Detector.load(shipped_rules=False).check(text)


def test_our_own_models_run_without_the_training_libraries(folder_of):
    code = (
        "import sys; from whyflag import Detector\n"
        "for folder in sys.argv[1:]: assert Detector.load(folder).check('you are idiots').flagged\n"
        "assert not {'torch', 'transformers', 'sklearn', 'scipy'} & sys.modules.keys()"
    )
    folders = map(folder_of, ["random-forest", "vote", "per-class"])
    subprocess.run([sys.executable, "-c", code, *folders], check=True)


def test_a_group_head_is_a_model_of_two_classes():
    network = load_model()
    women = GroupClassifier(network, "Women", 0.5)
    texts = ["Women are too stupid to vote.", "Refugees are vermin."]
    assert [d.label for d in Detector.load(women).check_many(texts)] == ["Women", "normal"]
    with pytest.raises(ModelError, match=r"no head for the group 'elves'.*women"):
        GroupClassifier(network, "elves", 0.5)
