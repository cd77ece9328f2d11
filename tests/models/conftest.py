"""A tiny model of every kind, made once."""

import json
import shutil
from functools import cache
from itertools import product

import pytest

from whyflag.corpora.examples import Example, Vote
from whyflag.models.folder import find_model

RULES = """\
version = 1
[[rule]]
name = "code-word"
label = "offensive"
match = "zorblat"
"""
SAID = {"hate": ["vermin", "parasites"], "offensive": ["idiots", "morons"]}
SAID["normal"] = ["kind", "welcome", "here", "busy", "late", "tired"]
HUB_WORDS = "those these people they are idiots morons vermin kind you the a , . ' s ##s".split()


@pytest.fixture(scope="session")
def examples():
    openings = {"train": ["", "well ", "i think ", "honestly ", "so "], "val": ["now ", "sadly "]}
    return [
        Example(f"{opening}{people} are {word}", {Vote({label}): 1.0}, split)
        for split in openings
        for opening, people in product(openings[split], ["they", "those people", "you", "we"])
        for label, words in SAID.items()
        for word in words
    ]


@pytest.fixture(scope="session")
def rule_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "rules.toml"
    path.write_text(RULES)
    return path


@pytest.fixture(scope="session")
def hub_folder(tmp_path_factory):
    """Saves a random BERT classifier with the given class names."""

    @cache
    def save(*names, problem_type=None, head="BertForSequenceClassification"):
        import torch
        import transformers

        folder = tmp_path_factory.mktemp("hub")
        vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *HUB_WORDS]
        config = transformers.BertConfig(
            vocab_size=len(vocabulary),
            hidden_size=16,
            num_hidden_layers=1,
            num_attention_heads=2,
            intermediate_size=16,
            max_position_embeddings=32,
            initializer_range=0.5,
            id2label=dict(enumerate(names)),
            problem_type=problem_type,
        )
        torch.manual_seed(0)
        getattr(transformers, head)(config).save_pretrained(folder)
        ids = {word: at for at, word in enumerate(vocabulary)}
        transformers.BertTokenizer(vocab=ids).save_pretrained(folder)
        return folder

    return save


@pytest.fixture(scope="session")
def folder_of(tmp_path_factory, examples, rule_file, hub_folder):
    """The folder of a model of the given kind."""
    from whyflag.training.classical.ensemble import write_ensemble
    from whyflag.training.classical.per_class import one_against_rest, write_per_class
    from whyflag.training.classical.train import train_classical

    @cache
    def make(kind):
        folder = tmp_path_factory.mktemp(kind)
        match kind:
            case "multitask":
                return find_model("default")
            case "encoder":
                # The embedded network, told that its word and group heads mean nothing.
                shutil.copytree(find_model("default"), folder, dirs_exist_ok=True)
                content = json.loads((folder / "manifest.json").read_text())
                content |= {"network": "encoder", "groups": {}}
                (folder / "manifest.json").write_text(json.dumps(content))
            case "hub":
                return hub_folder("hate", "neither", "offensive")
            case "multi-label":
                return hub_folder("toxic", "insult", problem_type="multi_label_classification")
            case "bag-of-words" | "random-forest":
                train_classical(examples, folder, kind=kind)
            case "union" | "vote":
                write_ensemble(make("bag-of-words"), [rule_file], examples, folder, method=kind)
            case "hate" | "offensive":
                train_classical(one_against_rest(examples, kind), folder)
            case "per-class":
                write_per_class({c: make(c) for c in ("hate", "offensive")}, examples, folder)
        return folder

    return make
