"""The words that get a score, and how scores pass from one way of cutting a text to another."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import regex

from whyflag.errors import InputError
from whyflag.models.classifier import Floats
from whyflag.text.addresses import LINK, MENTION
from whyflag.text.letters import LETTER
from whyflag.text.post import Span

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_RUN = rf"(?:(?!{_UNSPACED})[{LETTER}][\p{{M}}\p{{Cf}}]*+)++"
# Signs inside a word may stand for letters, so "id!ot" and "f**k" stay whole, as does "i.d.i.o.t".
_WORD = regex.compile(
    rf"""{LINK} | {MENTION}
      | (?: \p{{L}} [._-] ){{2,24}} \p{{L}} (?![{LETTER}])
      | [#$]?+ {_RUN} (?: (?: ['’] | [@$!|*+€£]{{1,8}}+ ) {_RUN} )*+ (?: \$++ | \*{{2,}}+ )?
      | (?= {_UNSPACED} | \p{{Extended_Pictographic}} ) \X""",
    regex.VERBOSE,
)
_SENTENCE_END = regex.compile(r"[.?!\n]")


def word_spans(text: str) -> list[Span]:
    """Words, emoji, links and mentions. Punctuation gets no score, and masking leaves it."""
    return [Span(*found.span()) for found in _WORD.finditer(text)]


def spaced_spans(text: str) -> list[Span]:
    """Whatever stands between spaces, for text that is already cut into tokens."""
    return [Span(*found.span()) for found in regex.finditer(r"\S+", text)]


def checked_spans(text: str, given: Sequence[Sequence[int]]) -> list[Span]:
    spans = [Span(int(start), int(end)) for start, end in given]
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    if any(left > right for left, right in pairwise(edges)):
        raise InputError("words must lie inside their text, in order, and must not overlap")
    return spans


def passages(text: str, words: Sequence[Span], most: int) -> Iterator[slice]:
    """Stretches of at most `most` words that cover the text, ending with a sentence if they can."""
    start = 0
    while len(words) - start > most:
        ends = (
            end
            for end in range(start + most, start + most // 2, -1)
            if _SENTENCE_END.search(text, words[end - 1].end - 1, words[end].start)
        )
        end = next(ends, start + most)
        yield slice(start, end)
        start = end
    yield slice(start, len(words))


def carry_over(
    spans: Sequence[Span], scores: Floats, words: Sequence[Span], *, shares: bool = False
) -> Floats:
    """The scores of `spans`, moved to the `words` that they overlap. Other words get 0.

    A word takes the strongest score that touches it. With `shares`, the scores are parts of a
    whole: they are divided among the words and added up, so that the sum stays.
    """
    carried = np.zeros(len(words))
    starts, ends = np.array(words, dtype=np.int64).reshape(-1, 2).T
    for (start, end), score in zip(spans, scores.tolist(), strict=True):
        touched = range(ends.searchsorted(start, "right"), starts.searchsorted(end))
        for at in touched:
            if shares:
                carried[at] += score / len(touched)
            elif abs(score) > abs(carried[at]):
                carried[at] = score
    return carried
