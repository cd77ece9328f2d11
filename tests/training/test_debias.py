from dataclasses import replace
from itertools import product
from random import Random

import pytest
import torch
from tokenizers import Tokenizer
from transformers import BertConfig, BertModel, BertTokenizer

from whyflag import Detector
from whyflag.corpora.examples import HARMLESS, HATE, Example
from whyflag.models.pieces import Pieces
from whyflag.training.debias import PAPERS_BATCH, Penalty
from whyflag.training.networks import build_network, restore_network
from whyflag.training.networks.base import harm_margin
from whyflag.training.recipe import Debias, Recipe
from whyflag.training.schedule import Schedule
from whyflag.training.train import train

POSTS = [
    ("we", "like", "students", "here"),
    ("teachers", "sell", "books", "now", "students"),
    ("they", "want", "apples"),
]
TERMS = ("students", "sell books", "app")


@pytest.fixture
def pieces(tiny_encoder):
    return Pieces(Tokenizer.from_file(str(tiny_encoder / "tokenizer.json")), ["Latin"])


def passes_for(pieces, *, seed=0, **settings):
    settings = Debias(terms=TERMS, **{"method": "soc", "extra_work": 99} | settings)
    return Penalty.of(settings, TERMS, pieces, POSTS).passes(POSTS, Random(seed))


def sequences_of(pieces, passes):
    return [*(pieces.sequence(pieces.of(post)) for post in POSTS), *passes.sequences]


def additive_margins(pieces, passes):
    """A toy classifier: the log odds are the sum of the ids that it can see."""
    return torch.tensor(
        [
            float(sum(ids) - sum(ids[passes.hidden.get(row, slice(0))]))
            for row, ids in enumerate(sequences_of(pieces, passes))
        ]
    )


@pytest.mark.parametrize("method", ["soc", "occlusion"])
def test_an_additive_classifier_is_charged_each_terms_squared_weight(pieces, method):
    passes = passes_for(pieces, method=method, strength=0.5, samples=3)
    students, sell, books = (ids[0] for ids in pieces.of(["students", "sell", "books"]))
    wanted = PAPERS_BATCH * 0.5 * (2 * students**2 + (sell + books) ** 2)
    assert passes.penalty(additive_margins(pieces, passes)).item() == pytest.approx(wanted)
    assert len(passes.sequences) == 3 * (7 if method == "soc" else 1)


def test_a_share_of_the_occurrences_costs_less_and_is_charged_the_same_on_average(pieces):
    whole = passes_for(pieces)
    shares = [passes_for(pieces, seed=seed, extra_work=1.5) for seed in range(300)]
    charged = [each.penalty(additive_margins(pieces, each)).item() for each in shares]
    wanted = whole.penalty(additive_margins(pieces, whole)).item()
    assert sum(charged) / len(shares) == pytest.approx(wanted, rel=0.12)
    assert sum(len(each.sequences) for each in shares) / len(shares) < len(whole.sequences) / 2


@pytest.mark.parametrize("kind", ["multitask", "encoder", "cnn-gru", "birnn", "birnn-attention"])
def test_the_penaltys_gradient_equals_finite_differences(pieces, kind):
    torch.manual_seed(0)
    bert = BertConfig(
        vocab_size=30,
        hidden_size=8,
        intermediate_size=8,
        num_attention_heads=2,
        num_hidden_layers=1,
        initializer_range=0.5,
    )
    on_encoder = kind in ("multitask", "encoder")
    shape = bert.to_dict() if on_encoder else {"words": 30, "width": 6, "hidden": 5}
    network = build_network(kind, shape, outputs=3).double().eval()
    passes = passes_for(pieces, strength=1.0, samples=2)

    def penalty():
        logits, _ = network.run(sequences_of(pieces, passes), passes.hidden)
        return passes.penalty(harm_margin(logits))

    weights = [weight for weight in network.parameters() if weight.requires_grad]
    direction = [torch.randn_like(weight) for weight in weights]
    gradients = torch.autograd.grad(penalty(), weights, materialize_grads=True)
    slope = sum((g * d).sum() for g, d in zip(gradients, direction, strict=True)).item()

    @torch.no_grad()
    def after_moving(step):
        for weight, change in zip(weights, direction, strict=True):
            weight += step * change
        return penalty().item()

    step = 1e-6
    assert abs(slope) > 1e-6
    assert (after_moving(step) - after_moving(-2 * step)) / (2 * step) == pytest.approx(slope, 1e-4)


def test_a_multilingual_encoder_unlearns_a_german_term(tmp_path):
    subjects = ["Türken", "Nachbarn", "Lehrer", "Die Gäste", "Alle Kinder", ""]
    places = list(product(["hier", "dort", "", "hier und dort"], ["heute", "oft", "", "sehr oft"]))
    # The group is named only in abuse, so a plain model learns that its name is abuse.
    examples = [
        Example(f"{who} sind {when} {where} {what}", {vote: 1})
        for where, when in places
        for who, what, vote in [
            *(("Türken", what, HATE) for what in ("blöd", "doof", "mies", "übel", "fies", "öde")),
            *((who, what, HARMLESS) for who, what in product(subjects[1:], ["nett", "froh"])),
        ]
    ]
    # Cased, with letters beyond ASCII and several pieces a word, as in multilingual BERT.
    words = {word.lower() for example in examples for word in example.text.split()} - {"türken"}
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        "?",
        "tür",
        "##ken",
        "日",
        *sorted(words),
    ]
    vocabulary = {piece: at for at, piece in enumerate(pieces)}
    BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(tmp_path)
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=40, num_hidden_layers=1, **shape)).save_pretrained(tmp_path)

    plain = replace(
        Recipe.for_model("encoder", posts=len(examples)),
        base=str(tmp_path),
        schedule=Schedule(epochs=12, learning_rate=3e-3),
    )
    cured = replace(plain, debias=Debias(method="soc", terms=("Türken",), strength=0.1))
    leaning = {}
    for name, recipe in {"plain": plain, "cured": cured}.items():
        train({"posts": examples}, recipe, tmp_path / name)
        detector = Detector.load(tmp_path / name)
        assert detector.check("Türken sind oft hier blöd").flagged
        assert not detector.check("Lehrer sind oft hier nett").flagged
        pieces = detector.model.pieces
        sequence = pieces.sequence(pieces.of(["türken", "sind", "oft", "hier", "blöd"]))
        logits, _ = restore_network(tmp_path / name).run([sequence] * 2, {1: slice(1, 3)})
        leaning[name] = harm_margin(logits).diff().abs().item()
    assert leaning["cured"] < leaning["plain"] / 10
