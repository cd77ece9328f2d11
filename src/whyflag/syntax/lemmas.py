"""Lemmas from a word's form and class: a table of exceptions, then the regular endings."""

import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path

from whyflag.syntax.folder import EMBEDDED, LEMMAS, read_json
from whyflag.syntax.inflection import infinitives, singulars
from whyflag.syntax.words import KINDS

# fmt: off
WORD_CLASSES = (
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN",
    "PUNCT", "SCONJ", "SYM", "VERB", "X",
)
# fmt: on
_LONGEST_WORD = 64
_APOSTROPHES = str.maketrans("’`´", "'''", " ")


class Lemmatiser:
    def __init__(self, exceptions: Mapping[str, Mapping[str, str]]) -> None:
        """`exceptions` gives, by word class, the lemma of each form that the endings get wrong."""
        self._exceptions = {upos: exceptions.get(upos, {}) for upos in WORD_CLASSES}
        self._remembered = lru_cache(maxsize=20_000)(self._lemma)
        self._remembered_sets = lru_cache(maxsize=20_000)(self._possible_lemmas)

    @classmethod
    def load(cls, folder: Path = EMBEDDED) -> "Lemmatiser":
        return cls(read_json(folder / LEMMAS))

    def lemma(self, form: str, upos: str) -> str:
        return form if len(form) > _LONGEST_WORD else self._remembered(form, upos)

    def possible_lemmas(self, form: str) -> frozenset[str]:
        """Every lemma that `form` can get, whatever class the parser gives it."""
        return frozenset([form]) if len(form) > _LONGEST_WORD else self._remembered_sets(form)

    def _possible_lemmas(self, form: str) -> frozenset[str]:
        word = plain_word(form)
        if not word:
            return frozenset([form])
        return frozenset(self._lemma_of_word(word, upos) for upos in WORD_CLASSES)

    def _lemma(self, form: str, upos: str) -> str:
        word = plain_word(form)
        return self._lemma_of_word(word, upos) if word else form

    def _lemma_of_word(self, word: str, upos: str) -> str:
        lower = word.lower()
        lemma = self._exceptions.get(upos, {}).get(lower)
        if lemma is None and upos in ("VERB", "AUX"):
            lemma = self._exceptions["VERB"].get(lower) or next(iter(infinitives(lower)), None)
        if lemma is None:
            # A plural is one whatever its tag: taggers take unknown slang for names or adjectives.
            lemma = self._exceptions["NOUN"].get(lower) or _regular_singular(lower)
        return _cased_like(word, lemma) if upos == "PROPN" else lemma


def possible_lemmas(form: str) -> frozenset[str]:
    """Every lemma that the embedded parser can give a form. It opens no network."""
    return _embedded().possible_lemmas(form)


def plain_word(form: str) -> str:
    """A form without its `#`, invisible characters and styling; empty if it is not a word."""
    found = KINDS.fullmatch(form)
    if found and found.lastgroup != "hashtag":
        return ""
    word = (form[1:] if found else form).translate(_APOSTROPHES)
    if word.isascii():
        return word
    visible = (c for c in unicodedata.normalize("NFKC", word) if unicodedata.category(c) != "Cf")
    return "".join(visible).strip()


@cache
def _embedded() -> Lemmatiser:
    return Lemmatiser.load()


def _regular_singular(word: str) -> str:
    return next(iter(singulars(word)), word)


def _cased_like(word: str, lemma: str) -> str:
    if word.lower().startswith(lemma.lower()):
        return word[: len(lemma)]
    return lemma.upper() if word.isupper() else lemma.capitalize() if word.istitle() else lemma
