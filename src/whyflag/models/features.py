"""A post as a bag of word pieces, which is all that the classical models see of it."""

import json
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import regex
from numpy.typing import NDArray
from tokenizers import Tokenizer

from whyflag.errors import ModelError
from whyflag.models.folder import TOKENIZER, VOCABULARY, reading
from whyflag.text.post import Span
from whyflag.text.terms import Terms

Ints = NDArray[np.intp]

LONGEST_WORD = 100  # characters; the tokenizer knows no pieces of a longer one
_WORD = regex.compile(r"\p{Han}|[^\W\p{Han}]+(?:['’][^\W\p{Han}]+)*")
_FOREIGN = regex.compile(r"[^\P{L}\p{Latin}]")


class Features:
    """Kennedy et al.'s features: lower-case word pieces of two characters or more, present or not.

    The pieces are English, so a word in another script is a feature as a whole.
    """

    def __init__(
        self, tokenizer: Tokenizer, vocabulary: Sequence[str], removed_terms: Sequence[str]
    ) -> None:
        self._tokenizer = tokenizer
        self._columns = {name: column for column, name in enumerate(vocabulary)}
        self._removed = Terms(removed_terms) if removed_terms else None
        self._of_short_chunk = lru_cache(maxsize=100_000)(self._of_chunk)

    @classmethod
    def collect(cls, texts: Iterable[str], tokenizer: Tokenizer, removed: Sequence[str]) -> Self:
        """Every feature that `texts` have."""
        empty = cls(tokenizer, (), removed)
        chunks = {chunk for text in texts for chunk in empty._kept(text).split()}
        return cls(tokenizer, sorted({n for c in chunks for n in empty._names(c)}), removed)

    @classmethod
    def load(cls, folder: Path, removed_terms: Sequence[str]) -> Self:
        try:
            tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        except Exception as error:  # tokenizers raises nothing narrower
            raise ModelError(f"{folder} is damaged ({error}); copy the model again") from error
        with reading(folder / VOCABULARY):
            return cls(tokenizer, json.loads((folder / VOCABULARY).read_bytes()), removed_terms)

    def save(self, folder: Path) -> None:
        self._tokenizer.save(str(folder / TOKENIZER), pretty=False)
        (folder / VOCABULARY).write_text(json.dumps(self.vocabulary), encoding="utf-8")

    @property
    def vocabulary(self) -> list[str]:
        return list(self._columns)

    def present(self, text: str) -> list[int]:
        """The columns of the features that the text has, in ascending order."""
        return sorted(set(chain.from_iterable(map(self._of, self._kept(text).split()))))

    def by_word(self, text: str) -> dict[Span, tuple[int, ...]]:
        """Each word with the columns of its features."""
        kept = self._kept(text)
        return {
            Span(*word.span()): self._of(kept[slice(*word.span())]) for word in _WORD.finditer(text)
        }

    def _kept(self, text: str) -> str:
        return self._removed.blank_out(text) if self._removed else text

    def _of(self, chunk: str) -> tuple[int, ...]:
        return self._of_short_chunk(chunk) if len(chunk) <= LONGEST_WORD else self._of_chunk(chunk)

    def _of_chunk(self, chunk: str) -> tuple[int, ...]:
        return tuple(self._columns[name] for name in self._names(chunk) if name in self._columns)

    def _names(self, chunk: str) -> dict[str, None]:
        names = []
        for word in _WORD.findall(chunk.lower()):
            if _FOREIGN.search(word):
                names.append(word[:LONGEST_WORD])
            else:
                pieces = self._tokenizer.encode(word, add_special_tokens=False).tokens
                bare = (piece.removeprefix("##") for piece in pieces)
                names += [piece for piece in bare if len(piece) > 1 and piece.isalnum()]
        return dict.fromkeys(names)
