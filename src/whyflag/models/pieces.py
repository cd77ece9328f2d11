"""Turns plain words into an encoder's word pieces, and long posts into windows."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import chain

from tokenizers import Tokenizer
from tokenizers.models import WordPiece

from whyflag.text.letters import script_of

WINDOW_PIECES = 80
OVERLAP_PIECES = 16
# A longer word is a hash or a keyboard smash, and would crowd the rest out of its window.
MOST_PIECES_A_WORD = 12
MOST_LETTERS_A_WORD = 90


class Pieces:
    def __init__(self, tokenizer: Tokenizer, scripts: Collection[str]) -> None:
        self.tokenizer = tokenizer
        self._scripts = frozenset(scripts)
        framed = tokenizer.encode("a")
        inner = [at for at, special in enumerate(framed.special_tokens_mask) if not special]
        self.opening: list[int] = framed.ids[: inner[0]]
        self._closing: list[int] = framed.ids[inner[-1] + 1 :]
        self._has_whole_words = isinstance(tokenizer.model, WordPiece)
        self._of_word = lru_cache(maxsize=30_000)(self._cut)

    def of(self, words: Iterable[str]) -> list[tuple[int, ...]]:
        """At least one piece for each word."""
        return [self._of_word(word[:MOST_LETTERS_A_WORD]) for word in words]

    def sequence(self, pieces: Iterable[tuple[int, ...]]) -> list[int]:
        """The encoder's input: the pieces between its special tokens."""
        return [*self.opening, *chain.from_iterable(pieces), *self._closing]

    def unreadable_letters(self, word: str) -> int:
        return sum(char.isalpha() and script_of(char) not in self._scripts for char in word)

    def _cut(self, word: str) -> tuple[int, ...]:
        plain = self._has_whole_words and word.isascii() and word.isalpha() and word.islower()
        if plain and (whole := self.tokenizer.token_to_id(word)) is not None:
            return (whole,)  # as `encode` would find, in a tenth of its time
        # The pieces of a script that the model never saw would only be noise.
        readable = word.isascii() or not self.unreadable_letters(word)
        pieces = self.tokenizer.encode(f" {word}", add_special_tokens=False).ids if readable else []
        pieces = pieces or self.tokenizer.encode(" ?", add_special_tokens=False).ids
        return tuple(pieces[:MOST_PIECES_A_WORD])


def windows(words: Sequence[str], pieces: Sequence[tuple[int, ...]]) -> list[slice]:
    """Stretches of words that together cover a post.

    Each ends with a sentence where it can, and else overlaps the next so that no phrase is cut.
    """
    if sum(map(len, pieces)) <= WINDOW_PIECES:
        return [slice(0, len(words))] if words else []
    found: list[slice] = []
    start = 0
    while True:
        end, size, sentence_end = start, 0, None
        while end < len(words) and size + len(pieces[end]) <= WINDOW_PIECES:
            size += len(pieces[end])
            end += 1
            if words[end - 1] in ".?" and size > WINDOW_PIECES // 3:
                sentence_end = end
        if end == len(words):
            return [*found, slice(start, end)]
        found.append(slice(start, sentence_end or end))
        if sentence_end:
            start = sentence_end
        else:
            start, size = end, 0
            while size < OVERLAP_PIECES:
                start -= 1
                size += len(pieces[start])
