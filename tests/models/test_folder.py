import json
import shutil

import pytest

from whyflag import Detector
from whyflag.errors import ModelError
from whyflag.models.folder import Manifest, find_model


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(find_model("default"), tmp_path / "model")


def test_the_embedded_model_is_small_and_holds_no_pickle():
    files = list(find_model("default").iterdir())
    assert {file.suffix for file in files} == {".json", ".onnx", ".md"}
    assert sum(file.stat().st_size for file in files) <= 25_000_000


def test_a_manifest_survives_saving(tmp_path):
    manifest = Manifest.load(find_model("default"))
    manifest.save(tmp_path)
    assert Manifest.load(tmp_path) == manifest


def test_a_newer_format_asks_for_an_upgrade(copy):
    content = json.loads((copy / "manifest.json").read_text())
    (copy / "manifest.json").write_text(json.dumps(content | {"format": 99}))
    with pytest.raises(ModelError, match=r"format 99.*upgrade"):
        Detector.load(copy)


@pytest.mark.parametrize("name", ["manifest.json", "model.onnx", "tokenizer.json", "lexicon.json"])
def test_a_damaged_file_is_a_clear_error(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:100])
    with pytest.raises(ModelError, match="copy the model again"):
        Detector.load(copy)


def test_a_folder_without_a_manifest_is_no_model(tmp_path):
    with pytest.raises(ModelError, match="no model"):
        Detector.load(tmp_path)


def test_a_manifest_that_names_no_network_holds_the_multitask_one(tmp_path):
    # As the first release wrote it.
    content = json.loads((find_model("default") / "manifest.json").read_bytes())
    del content["network"], content["removed_terms"]
    (tmp_path / "manifest.json").write_text(json.dumps(content))
    assert Manifest.load(tmp_path) == Manifest.load(find_model("default"))
