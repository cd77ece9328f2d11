from dataclasses import replace

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import GPT2Config, GPT2Model, PreTrainedTokenizerFast

from whyflag import Detector
from whyflag.corpora.corpus import read_examples
from whyflag.errors import InputError
from whyflag.models.runtime import Runtime
from whyflag.training.networks import build_network, restore_network
from whyflag.training.recipe import Debias, Recipe
from whyflag.training.schedule import Schedule
from whyflag.training.train import train

SPAM, FINE = "students sell casino now", "students sell books now"
TINY_BERT = {
    "model_type": "bert",
    "vocab_size": 30,
    "hidden_size": 8,
    "intermediate_size": 8,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
}
TINY_VECTORS = {"words": 30, "width": 6, "hidden": 5}
SHAPES = [
    ("multitask", TINY_BERT),
    ("encoder", TINY_BERT),
    ("encoder", {"model_type": "gpt2", "vocab_size": 30, "n_embd": 8, "n_head": 2, "n_layer": 2}),
    ("cnn-gru", TINY_VECTORS),
    ("birnn", TINY_VECTORS),
    ("birnn-attention", TINY_VECTORS),
]


def trained(kind, posts, base, folder, **settings):
    recipe = Recipe.for_model(kind, posts=600)
    schedule = Schedule(epochs=5, learning_rate=2e-3)
    recipe = replace(recipe, base=str(base), schedule=schedule, **settings)
    train({"posts": read_examples(posts)}, recipe, folder)
    return Detector.load(folder)


@pytest.mark.parametrize(("kind", "shape"), SHAPES)
def test_neither_padding_nor_a_hidden_piece_is_read(kind, shape):
    torch.manual_seed(0)
    network = build_network(kind, shape, outputs=3).eval()
    alone = network.run([[1, 5, 6, 2]])[0][0]
    logits, _ = network.run(
        [[1, 5, 6, 2], [1, 5, 7, 2], [1, 5, 8, 2], [1, 9, 9, 9, 9, 9, 9, 2]],
        {1: slice(2, 3), 2: slice(2, 3)},
    )
    assert torch.allclose(logits[0], alone, atol=1e-6)
    assert torch.allclose(logits[1], logits[2], atol=1e-6)
    assert not torch.allclose(logits[0], logits[1], atol=1e-6)


@pytest.mark.parametrize("kind", ["encoder", "cnn-gru", "birnn", "birnn-attention"])
def test_each_network_learns_and_runs_as_it_did_in_torch(kind, posts, tiny_encoder, tmp_path):
    detector = trained(kind, posts, tiny_encoder, tmp_path / "model")
    spam, fine = detector.check_many([SPAM, FINE])
    assert (spam.label, fine.label) == ("Spam", "normal")
    assert 1 <= len(spam.evidence) <= 2

    sequences = [[1, 7, 2], [1, *range(5, 20), 2]]
    in_torch, _ = restore_network(tmp_path / "model").run(sequences)
    exported = Runtime(tmp_path / "model" / "model.onnx").run(sequences)
    for wanted, (found, _) in zip(in_torch, exported, strict=True):
        assert found.tolist() == pytest.approx(wanted.tolist(), abs=0.15)


@pytest.mark.parametrize("kind", ["encoder", "birnn-attention"])
def test_supervised_attention_follows_the_rationales(kind, posts, tiny_encoder, tmp_path):
    # The marked word says nothing about the class, so only supervision can draw attention to it.
    _, *rows = posts.read_text().splitlines()
    marked = (f"{row};{row.split()[1] if 'Spam' in row else ''}\n" for row in rows)
    (tmp_path / "marked.csv").write_text("text;label;rationale\n" + "".join(marked))
    model = trained(
        kind, tmp_path / "marked.csv", tiny_encoder, tmp_path / "model", attention_weight=5.0
    ).model
    ((_, attention),) = model.own_scores([SPAM], ["Spam"], "attention")
    assert attention[SPAM.split().index("sell")] > 0.3  # the encoder leaves half its heads free


def test_a_language_model_can_be_the_classifier(posts, tmp_path):
    words = ["<end>", "?", *sorted(set(posts.read_text().replace(";", " ").split()))]
    tokenizer = Tokenizer(models.WordLevel({w: at for at, w in enumerate(words)}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="<end>").save_pretrained(tmp_path)
    torch.manual_seed(0)
    shape = GPT2Config(vocab_size=len(words), n_embd=32, n_head=2, n_layer=1, n_positions=200)
    GPT2Model(shape).save_pretrained(tmp_path)
    detector = trained("encoder", posts, tmp_path, tmp_path / "model")
    assert [d.label for d in detector.check_many([SPAM, FINE])] == ["Spam", "normal"]


@pytest.mark.parametrize("kind", ["birnn", "bag-of-words"])
def test_removed_terms_are_unseen_when_the_model_runs(kind, posts, tiny_encoder, tmp_path):
    debias = Debias(method="remove", terms=("teachers", "sell books"))
    detector = trained(kind, posts, tiny_encoder, tmp_path / "model", debias=debias)
    with_terms, without = detector.predict_proba(["Teachers sell books casino now", "casino now"])
    assert with_terms.tolist() == pytest.approx(without.tolist())


def test_one_classifier_for_each_class(posts, tmp_path):
    rows = posts.read_text().replace("tickets today;ok", "tickets today;Tout")
    (tmp_path / "three.csv").write_text(rows)
    detector = trained("random-forest", tmp_path / "three.csv", "", tmp_path / "m", per_class=True)
    texts = [SPAM, "we sell tickets today", FINE]
    assert [d.label for d in detector.check_many(texts)] == ["Spam", "Tout", "normal"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "svm"}, "choose from"),
        ({"model": "birnn", "attention_weight": 1}, "cannot take --lambda"),
        ({"model": "bag-of-words", "debias": Debias(method="soc", terms=("a",))}, "a penalty"),
    ],
)
def test_settings_that_a_kind_would_ignore_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        Recipe(**settings)


def test_a_term_list_that_matches_nothing_is_refused(posts, tmp_path):
    recipe = Recipe(debias=Debias(method="soc", terms=("app", "casinos")))
    with pytest.raises(InputError, match="no term of the list"):
        train({"posts": read_examples(posts)}, recipe, tmp_path / "model")
    assert not list(tmp_path.iterdir())
