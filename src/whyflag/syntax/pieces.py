"""Turns words into the parser's input: word pieces, each with the shape of its word.

The encoder is uncased and sees no spaces, but capitals and spacing tell names and sentence starts.
A shape therefore rides in the high bits of a word's first piece.
"""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import lru_cache

from anyascii import anyascii
from tokenizers import Tokenizer

from whyflag.syntax.words import KINDS


class Shape(IntEnum):
    NOT_FIRST = 0
    LOWER = 1
    TITLE = 2
    UPPER = 3
    LINK = 4
    MENTION = 5
    HASHTAG = 6
    EMOJI = 7


SHAPE_STRIDE = 1 << 15
# Each shape comes twice: after a space, and joined to the word before.
SHAPE_COUNT = 2 * len(Shape)
MAX_WORD_PIECES = 5
_JOINED = len(Shape) * SHAPE_STRIDE
_LONGEST_READ = 64
_STAND_INS = {"link": "link", "mention": "sam", "emoji": "*"}
# HateXplain's placeholders, as the kind of word that they replaced.
_PLACEHOLDERS = {"<number>": "10", "<percent>": "10", "<money>": "10", "<censored>": "damn"}
_REPEATS = re.compile(r"(\D)\1\1+")


class PieceEncoder:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        ids: dict[str, int] = tokenizer.get_vocab()
        self._open, self._close = ids["[CLS]"], ids["[SEP]"]
        self._unknown, self.mask = ids["[UNK]"], ids["[MASK]"]
        self._remembered = lru_cache(maxsize=20_000)(self._encode_form)

    def encode_word(self, form: str, *, joined: bool) -> tuple[int, ...]:
        """A word's pieces, at least one. `joined` says that no space comes before it."""
        pieces = self._remembered(form[:_LONGEST_READ])
        return (pieces[0] + _JOINED, *pieces[1:]) if joined else pieces

    def frame(self, words: Iterable[Sequence[int]]) -> tuple[list[int], list[int]]:
        """One input for the network, and the place in it of each word's first piece."""
        ids, firsts = [self._open], []
        for pieces in words:
            firsts.append(len(ids))
            ids += pieces
        ids.append(self._close)
        # What a word was joined to is out of sight when it comes first.
        ids[1] %= _JOINED
        return ids, firsts

    def _encode_form(self, form: str) -> tuple[int, ...]:
        spelling, shape = spell(form)
        ids = self._tokenizer.encode(spelling, add_special_tokens=False).ids or [self._unknown]
        if len(ids) > MAX_WORD_PIECES:
            # The ending says most about the word's class.
            ids = [*ids[: MAX_WORD_PIECES - 1], ids[-1]]
        return (ids[0] + shape * SHAPE_STRIDE, *ids[1:])


def spell(form: str) -> tuple[str, Shape]:
    """What the encoder reads for a word, in lower-case ASCII, and the word's shape."""
    found = KINDS.fullmatch(form)
    kind = found.lastgroup if found else None
    if kind in _STAND_INS:
        return _STAND_INS[kind], Shape[kind.upper()]
    plain = anyascii(_PLACEHOLDERS.get(form, form)).replace(" ", "").replace("`", "'")
    spelling = _REPEATS.sub(r"\1\1", plain.lower())
    if kind == "hashtag":
        return spelling[1:], Shape.HASHTAG
    if len(plain) > 1 and plain.isupper():
        return spelling, Shape.UPPER
    return spelling, Shape.TITLE if plain[:1].isupper() else Shape.LOWER
