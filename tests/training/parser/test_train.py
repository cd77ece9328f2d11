import string
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest

pytest.importorskip("torch")

import torch
from transformers import BertConfig, BertModel, BertTokenizer

from whyflag.errors import InputError
from whyflag.syntax.parser import UDParser
from whyflag.text.post import Post
from whyflag.training.parser.passages import Passages
from whyflag.training.parser.recipe import Recipe, read_recipe
from whyflag.training.parser.train import train_parser
from whyflag.training.schedule import Schedule

NOUNS, VERBS = ["cats", "dogs", "mice", "birds"], ["see", "like", "chase"]


@pytest.fixture
def recipe(tmp_path):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "[unused0]", "ж", ".", *NOUNS, *VERBS]
    pieces += [prefix + letter for letter in string.ascii_lowercase for prefix in ("", "##")]
    torch.manual_seed(0)
    shape = {"num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    encoder = tmp_path / "encoder"
    BertModel(BertConfig(vocab_size=len(pieces), hidden_size=32, **shape)).save_pretrained(encoder)
    BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained(encoder)
    analysis = [
        ("NOUN", 2, "nsubj"),
        ("VERB", 0, "root"),
        ("NOUN", 2, "obj"),
        ("PUNCT", 2, "punct"),
    ]
    lines = []
    for index, forms in enumerate(product(NOUNS, VERBS, NOUNS, ".")):
        lines += ["# newpar"] * (index % 2)
        for n, (form, (upos, head, relation)) in enumerate(zip(forms, analysis, strict=True), 1):
            lines.append(f"{n}\t{form}\t_\t{upos}\t_\t_\t{head}\t{relation}\t_\t_")
        lines.append("")
    (tmp_path / "toy.conllu").write_text("\n".join(lines))
    return Recipe(
        name="toy",
        version="1",
        encoder=str(encoder),
        train="toy.conllu",
        dev="toy.conllu",
        pieces_per_batch=64,
        schedule=Schedule(epochs=20, learning_rate=5e-3, head_learning_rate=5e-3),
    )


def test_an_interrupted_run_resumes_and_writes_a_parser_that_works(recipe, tmp_path, monkeypatch):
    epochs = []
    batches = Passages.batches

    def interrupted_once(self, epoch):
        epochs.append(epoch)
        if epochs == [0, 1, 2]:
            raise KeyboardInterrupt
        return batches(self, epoch)

    monkeypatch.setattr(Passages, "batches", interrupted_once)
    output = tmp_path / "parser"
    with pytest.raises(KeyboardInterrupt):
        train_parser(recipe, data=tmp_path, output=output)
    scores = train_parser(recipe, data=tmp_path, output=output)

    assert epochs[:5] == [0, 1, 2, 2, 3]
    assert scores["raw text"]["las"] > 90
    assert list(tmp_path.glob("parser*")) == [output]
    assert "unused" not in (output / "tokenizer.json").read_text()
    [parsed] = UDParser(output).parse([Post("mice chase mice .")])
    found = [(word.lemma, word.relation) for word in parsed.sentences[0].words[:3]]
    assert found == [("mouse", "nsubj"), ("chase", "root"), ("mouse", "obj")]


def test_refuses_to_write_into_a_folder_of_other_things(recipe, tmp_path):
    with pytest.raises(InputError, match="is not a parser"):
        train_parser(recipe, data=tmp_path, output=tmp_path)


def test_a_missing_treebank_is_named(recipe, tmp_path):
    with pytest.raises(InputError, match=r"other\.conllu"):
        train_parser(replace(recipe, dev="other.conllu"), data=tmp_path, output=tmp_path / "out")


def test_a_misspelt_setting_is_named(tmp_path):
    shipped = Path(__file__).parents[3] / "recipes" / "parser.toml"
    path = tmp_path / "recipe.toml"
    path.write_text(shipped.read_text().replace("dropout", "drop_out"))
    with pytest.raises(InputError, match=r"recipe\.toml.*drop_out"):
        read_recipe(path)
