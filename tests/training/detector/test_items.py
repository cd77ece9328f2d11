import math
from pathlib import Path
from random import Random

import pytest
import torch

from whyflag.corpora.examples import (
    ANYTHING,
    HARMLESS,
    HATE,
    LABELS,
    NOT_HATE,
    OFFENSIVE,
    TOXIC,
    Example,
)
from whyflag.text.lexicon import Lexicon
from whyflag.text.reading import Reader
from whyflag.training.detector.augment import Augmenter
from whyflag.training.detector.data import TrainingData
from whyflag.training.detector.grammar import Grammar
from whyflag.training.detector.items import Item, narrow, read_item
from whyflag.training.detector.objective import vote_losses
from whyflag.training.detector.wordlists import WordLists
from whyflag.training.recipe import Augmentation, Recipe

RECIPE = Recipe.load(Path(__file__).parents[3] / "recipes" / "detector" / "student.toml")
LISTS = WordLists.load(RECIPE.words)
READER = Reader(Lexicon())


def narrowed(text, vote):
    return narrow(Item(tuple(text.split()), {vote: 1}), LISTS)


def test_a_vote_is_met_by_any_class_that_it_leaves_open():
    logits = torch.tensor([[0.2, 0.3, 0.5]] * 3).log()
    votes = [{HATE: 1}, {NOT_HATE: 1}, {TOXIC: 0.5, OFFENSIVE: 0.5}]
    expected = [-math.log(0.2), -math.log(0.8), -(math.log(0.5) + math.log(0.3)) / 2]
    assert vote_losses(logits, votes, LABELS).tolist() == pytest.approx(expected)


def test_open_labels_are_narrowed_only_as_far_as_the_words_show():
    assert narrowed("what an idiot", TOXIC).votes[OFFENSIVE] > 0.5
    assert narrowed("muslims are idiots", TOXIC).votes == {TOXIC: 1}
    assert narrowed("nice weather", NOT_HATE).votes[HARMLESS] > 0.5
    assert narrowed("what an idiot", NOT_HATE).votes[NOT_HATE] > 0.5
    assert narrowed("muslims again", ANYTHING) is None
    assert narrowed("muslim women are idiots", HATE).targets == {"islam": 1}


def test_held_out_text_is_never_trained_on():
    corpora = {
        "a": [Example(text, {HATE: 1}) for text in ("@x Go AWAY!", "Stay here", "Come in")],
        "b": [Example("go away", {HATE: 1}, "test")],
    }
    data = TrainingData(corpora, Recipe(), WordLists(), Lexicon(), forbidden=["come in."])
    assert [item.text for item in data.training] == ["Stay here"]


def test_the_grammar_and_every_change_keep_marks_beside_their_words():
    random = Random(0)
    grammar = Grammar(RECIPE.sentences, LISTS, names=["Ana"], hateful_posts=["they are vermin"])
    always = Augmentation(**dict.fromkeys(vars(Augmentation()), 0.7))
    fillers = [Item(("nice", "weather"), {HARMLESS: 1})]
    augmenter = Augmenter(always, LISTS, READER, fillers=fillers, rare_names=["oona"])
    for _ in range(1500):
        example = grammar.write(random)
        assert not set(example.text) & set("{}[]()|")
        for item in augmenter.vary(read_item(example, READER, "sentences"), random):
            assert item.marks is None or len(item.marks) == len(item.words)
