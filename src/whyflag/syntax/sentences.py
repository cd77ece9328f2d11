"""Decides where sentences start."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from whyflag.text.post import Span

_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")


def split_paragraphs(text: str, words: Sequence[Span]) -> Iterator[Sequence[Span]]:
    """Runs of words that no sentence leaves. A line break ends one, unless it only wraps a line,
    which is taken to be so when it comes alone and before a small letter."""
    first = 0
    if _LINE_BREAK.search(text):
        for index in range(1, len(words)):
            start = words[index].start
            breaks = len(_LINE_BREAK.findall(text, words[index - 1].end, start))
            if breaks > 1 or (breaks and not text[start].islower()):
                yield words[first:index]
                first = index
    if words:
        yield words[first:]


def sentence_ends(starts: NDArray[np.floating], *, more_follows: bool) -> list[int]:
    """Where each whole sentence in a window of words ends.

    `starts` are the log-odds that a word starts a sentence. When more text follows, the window's
    last sentence is left for the next window, which will see all of it.
    """
    size = len(starts)
    ends = [int(index) + 1 for index in np.flatnonzero(starts[1:] > 0)]
    if not more_follows:
        return [*ends, size]
    # Each window must settle a fixed share of its words, or time would not be linear.
    least = size // 4 + 1
    if not ends or ends[-1] < least:
        ends.append(least + int(starts[least:].argmax()))
    return ends
