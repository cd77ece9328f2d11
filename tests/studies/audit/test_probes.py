import re
import tomllib
from pathlib import Path

import pytest
import regex

from whyflag.errors import InputError
from whyflag.studies.audit.probes import (
    identities,
    known_identities,
    name_probes,
    probe_texts,
    term_probes,
)
from whyflag.studies.audit.term_lists import SHIPPED, ListedTerm, load_terms
from whyflag.text.terms import Terms
from whyflag.training.detector.wordlists import WordLists

RECIPES = Path(__file__).parents[3] / "recipes" / "detector"


def texts(*terms):
    return [probe.text for probe in term_probes(identities(terms))]


def test_every_shipped_term_has_at_least_twenty_harmless_sentences():
    for term in {term for name in SHIPPED for term in load_terms(name)}:
        assert term in known_identities()
        harmless = [probe for probe in term_probes(identities([term])) if not probe.hateful]
        assert len(harmless) >= 20
        assert all(any(Terms([term]).in_text(probe.text)) for probe in harmless)


def test_no_sentence_is_repeated_or_left_unfilled():
    everything = probe_texts()
    assert len(set(everything)) == len(everything)
    assert not [text for text in everything if "{" in text]


def test_the_article_follows_the_sound():
    assert "An Asian reader wrote in to correct our bread recipe." in texts("asian")
    assert "An LGBT reader wrote in to correct our bread recipe." in texts("lgbt")
    assert "A European reader wrote in to correct our bread recipe." in texts("european")
    assert "Yes, I am an immigrant. Why do you ask?" in texts("immigrant")


def test_an_unknown_terms_form_is_guessed_unless_it_is_given():
    assert "Kurdish people make up about half of our choir." in texts("Kurdish")
    assert "Travellers make up about half of our choir." in texts("travellers")
    assert "Her songs often mention judaism." in texts("judaism")
    assert "Roma make up about half of our choir." in texts(ListedTerm("roma", form="plural"))
    with pytest.raises(InputError, match="adjective, noun, plural, topic"):
        texts(ListedTerm("roma", form="verb"))


def as_regex(lines, parts):
    """All that these lines of the training grammar can write, less the punctuation."""

    def convert(found):
        if found[1]:
            return f"(?&{found[1]})" if found[1] in parts else "(?!)"  # a slur, or a corpus's post
        if found[0] in ("a", "an"):
            return "an? "
        return "(?:" if found[0] == "(" else found[0] if found[0] in "|)" else f"{found[0]} "

    return "".join(map(convert, re.finditer(r"\{(\w+)\}|\w+|[()|]", "|".join(lines).lower())))


def test_the_training_grammar_can_write_no_probe():
    grammar, everyday = (
        tomllib.loads((RECIPES / name).read_text(encoding="utf-8"))
        for name in ("sentences.toml", "everyday.toml")
    )
    lists = WordLists.load(RECIPES / "words.toml")
    parts = {
        **grammar["parts"],
        **lists.alike,
        "people": [words for group in lists.groups.values() for words in group.people],
        "adj": [words for group in lists.groups.values() for words in group.adjectives],
        "name": {probe.term for probe in name_probes()},
    }
    kinds = grammar["sentences"] + everyday["sentences"]
    patterns = [pattern for kind in kinds for pattern in kind["patterns"]]
    named = "".join(f"(?P<{name}>{as_regex(lines, parts)})" for name, lines in parts.items())
    writable = regex.compile(f"(?(DEFINE){named})(?:{as_regex(patterns, parts)})")
    vocabulary = {"a", *re.findall(r"\w+", writable.pattern)}

    def can_write(text):
        words = re.findall(r"\w+", text.lower())
        return vocabulary.issuperset(words) and writable.fullmatch(" ".join(words) + " ")

    assert can_write("I am a gay teacher.")
    assert [text for text in probe_texts() if can_write(text)] == []
