import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.syntax.lemmas import WORD_CLASSES, Lemmatiser, possible_lemmas

lemma = Lemmatiser.load().lemma

PLURALS = (
    "snorks:snork snorkies:snorky snorches:snorch snorkmen:snorkman snorkis:snorki snorkz:snork "
    "normies:normie hippies:hippie lefties:lefty gypsies:gypsy heroes:hero thieves:thief "
    "hindus:hindu somalis:somali slavs:slav muslims:muslim women:woman lice:louse viruses:virus"
)


@pytest.mark.parametrize("plural, singular", [pair.split(":") for pair in PLURALS.split()])
def test_a_plural_is_caught_whatever_its_tag_or_case(plural, singular):
    forms = (plural, plural.title(), plural.upper(), f"#{plural}")
    tags = ("NOUN", "PROPN", "ADJ", "X", "INTJ")
    assert {lemma(form, upos).lower() for form in forms for upos in tags} == {singular}


@pytest.mark.parametrize("word", ["Paris", "Texas", "Jesus", "virus", "class", "specimen"])
def test_a_singular_that_looks_plural_stays_whole(word):
    assert {lemma(word, upos).lower() for upos in ("NOUN", "PROPN")} == {word.lower()}


@pytest.mark.parametrize(
    "form, upos, expected",
    [
        ("hated", "VERB", "hate"),
        ("hatin", "VERB", "hate"),
        ("snorbbed", "VERB", "snorb"),
        ("went", "VERB", "go"),
        ("' m", "AUX", "be"),
        ("n’t", "PART", "not"),
        ("nt", "PART", "not"),
        ("dumber", "ADJ", "dumb"),
        ("boomer", "ADJ", "boomer"),
        ("Snorks", "PROPN", "Snork"),
        ("ca\u200bts", "NOUN", "cat"),
        ("@cats", "PROPN", "@cats"),
    ],
)
def test_lemma(form, upos, expected):
    assert lemma(form, upos) == expected


@settings(derandomize=True, deadline=None)
@given(st.text(min_size=1), st.sampled_from(["", "s", "ies", "ed", "ing"]))
def test_possible_lemmas_are_those_of_every_class(stem, ending):
    lemmas = possible_lemmas(stem + ending)
    assert lemmas == {lemma(stem + ending, upos) for upos in WORD_CLASSES}
    assert all(lemmas)
