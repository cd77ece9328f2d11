from random import Random

from whyflag.training.parser import restyle
from whyflag.training.parser.restyle import GoldWord

TREE = [
    GoldWord('"', False, "PUNCT", 4, "punct"),
    GoldWord("Do", True, "AUX", 4, "aux"),
    GoldWord("n't", True, "PART", 4, "advmod"),
    GoldWord("go", False, "VERB", 0, "root"),
    GoldWord("!", True, "PUNCT", 4, "punct"),
]


def test_dropping_punctuation_renumbers_heads():
    found = [(word.form, word.joined, word.head) for word in restyle.unpunctuated(TREE)]
    assert found == [("Do", False, 3), ("n't", True, 3), ("go", False, 0)]


def test_informal_drops_apostrophes():
    assert restyle.informal(TREE, Random(0))[2].form == "nt"


def test_social_additions_hang_on_the_root():
    trees = [restyle.social(TREE, Random(seed), ["cats"]) for seed in range(30)]
    assert {tree[word.head - 1].form for tree in trees for word in tree if word.head} == {"go"}
    assert {"@sam", "#cats", "🙂"} <= {word.form for tree in trees for word in tree}
