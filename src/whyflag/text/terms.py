"""Finds listed terms, such as the names of groups, as whole words or phrases."""

import re
from collections.abc import Iterable, Iterator, Sequence

from whyflag.text.post import Span

_WORD = re.compile(r"\w+")


class Terms:
    """Case and the punctuation inside a phrase are ignored. The longest term at a place wins."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._by_words = {tuple(_WORD.findall(term.lower())): term for term in terms}
        self._by_words.pop((), None)
        self._first_words = {words[0] for words in self._by_words}
        self._lengths = sorted({len(words) for words in self._by_words}, reverse=True)

    def in_text(self, text: str) -> Iterator[tuple[str, Span]]:
        """Each term that occurs, in order, with its characters."""
        found = list(_WORD.finditer(text))
        for term, first, end in self._find([word[0].lower() for word in found]):
            yield term, Span(found[first].start(), found[end - 1].end())

    def in_words(self, words: Sequence[str]) -> Iterator[slice]:
        """The stretch of `words` that each occurrence takes. A word may hold several parts."""
        parts = [
            (at, part) for at, word in enumerate(words) for part in _WORD.findall(word.lower())
        ]
        taken = 0
        for _, first, end in self._find([part for _, part in parts]):
            if parts[end - 1][0] >= taken:
                yield slice(max(taken, parts[first][0]), taken := parts[end - 1][0] + 1)

    def outside(self, words: Sequence[str]) -> list[bool]:
        """For each of `words`, whether it is no part of a term."""
        kept = [True] * len(words)
        for term in self.in_words(words):
            kept[term] = [False] * (term.stop - term.start)
        return kept

    def blank_out(self, text: str) -> str:
        """`text` with spaces in place of the terms, so that offsets still hold."""
        characters = list(text)
        for _, (start, end) in self.in_text(text):
            characters[start:end] = " " * (end - start)
        return "".join(characters)

    def _find(self, words: Sequence[str]) -> Iterator[tuple[str, int, int]]:
        free = 0
        for at, word in enumerate(words):
            if at >= free and word in self._first_words:
                for length in self._lengths:
                    if term := self._by_words.get(phrase := tuple(words[at : at + length])):
                        yield term, at, (free := at + len(phrase))
                        break
