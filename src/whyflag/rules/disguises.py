"""Rewrites a post's disguised words in plain spelling, so that a rule on a word finds them."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise

from whyflag.models.folder import DEFAULT, LEXICON, find_model
from whyflag.rules.rule import Rule
from whyflag.text.lexicon import Lexicon
from whyflag.text.post import Span
from whyflag.text.reading import Kind, Reader, Word

# The reader also mends typos and parts compounds. For a rule, such a word stays as it is written.
_ORDINARY = re.compile(r"(?!.*([a-z])\1\1)[a-z]+(?:['’-][a-z]+)?", re.ASCII | re.IGNORECASE)
_HUMP = re.compile(r"[a-z][A-Z]")
# The parser keeps these inside a word, as in "h*ck", where the reader may see two words.
_JOINER = re.compile(r"[_*$@!]+")


class Respelled:
    """A text with some words replaced, and the way back to its own offsets."""

    def __init__(self, text: str, words: Sequence[Word]) -> None:
        self._old = [Span(word.start, word.end) for word in words]
        self._new: list[Span] = []
        parts, done, length = [], 0, 0
        for word in words:
            parts += [text[done : word.start], word.plain]
            start = length + word.start - done
            done, length = word.end, start + len(word.plain)
            self._new.append(Span(start, length))
        self.text = "".join([*parts, text[done:]])

    def changed(self, span: Span) -> bool:
        """Whether a span of the new text holds a replaced word."""
        last = self._last_started(span.end - 1)
        return last >= 0 and span.start < self._new[last].end

    def original(self, span: Span) -> Span:
        return Span(self._source(span.start).start, self._source(span.end - 1).end)

    def _source(self, offset: int) -> Span:
        """What one character stands for: itself, or the whole of a replaced word."""
        last = self._last_started(offset)
        if last >= 0:
            if offset < self._new[last].end:
                return self._old[last]
            offset += self._old[last].end - self._new[last].end
        return Span(offset, offset + 1)

    def _last_started(self, offset: int) -> int:
        return bisect_right(self._new, offset, key=lambda span: span.start) - 1


class Unmasker:
    """The model's reader, taught the rules' own words: a forum's slang is in no lexicon."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        known = Lexicon.load(find_model(DEFAULT) / LEXICON)
        nodes = (node for rule in rules for pattern in rule.patterns for node in pattern.nodes)
        words = {w.lower() for node in nodes for w in node.label.all_words + node.form.all_words}
        words |= {f"{word}s" for word in words}
        self._reader = Reader(Lexicon(known.ranks, abusive=known.abusive | words))

    def respell(self, text: str) -> Respelled | None:
        """None for a text with no disguise."""
        words = [word for word in self._reader.read(text) if word.kind is Kind.WORD]
        new = {word.start: word for word in words if _is_disguised(text, word)}
        for left, right in pairwise(words):
            if _JOINER.fullmatch(text, left.end, right.start):
                new[left.end] = Word(left.end, right.start, " ")
                # Both count as replaced, since neither was a word as written.
                for start, end, _, _ in (left, right):
                    new.setdefault(start, Word(start, end, text[start:end]))
        return Respelled(text, sorted(new.values())) if new else None


def _is_disguised(text: str, word: Word) -> bool:
    written = text[word.start : word.end]
    if word.plain == written.lower() or not word.plain.replace(" ", "").isalpha():
        return False
    if " " in word.plain and (text.endswith("#", 0, word.start) or _HUMP.search(written)):
        return True
    # Shorter readings are mostly of abbreviations: "U.S." is no disguise, though "n0" is.
    is_word = len(word.plain) > 2 or (written.islower() and written[-1].isdigit())
    return is_word and not _ORDINARY.fullmatch(written)
