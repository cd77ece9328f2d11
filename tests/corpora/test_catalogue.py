import os
from collections import Counter

import pytest

from whyflag.corpora.public.catalogue import CORPORA
from whyflag.errors import InputError


@pytest.mark.skipif("WHYFLAG_DATA" not in os.environ, reason="needs the public corpora")
@pytest.mark.parametrize(
    ("name", "train", "val"),
    [
        ("hatexplain", 15_383, 1_922),
        ("measuring_hate_speech", 20_692, 500),
        ("ghc", 22_319, 2_581),
        ("edos", 14_000, 2_000),
        ("stormfront", 10_466, 0),
        ("toxic_spans", 7_939, 690),
        ("dixon2018", 3_465, 1_155),
        ("ud_english_ewt", 12_544, 2_001),
    ],
)
def test_a_corpus_has_its_published_size(name, train, val):
    examples = list(CORPORA[name]())
    splits = Counter(example.split for example in examples)
    assert (splits["train"], splits["val"]) == (train, val)
    assert all(sum(example.votes.values()) == pytest.approx(1) for example in examples)


def test_a_missing_corpus_says_where_it_belongs(tmp_path, monkeypatch):
    monkeypatch.setenv("WHYFLAG_DATA", str(tmp_path))
    with pytest.raises(InputError, match=r"dataset\.json.*WHYFLAG_DATA"):
        next(CORPORA["hatexplain"]())
