"""Rewrites a post's disguised words in plain spelling, so that a rule on a word finds them."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence

from whyflag.models.folder import DEFAULT, LEXICON, find_model
from whyflag.rules.rule import Rule
from whyflag.text.lexicon import Lexicon
from whyflag.text.post import Span
from whyflag.text.reading import Kind, Reader, Word

# The reader also mends typos and parts compounds. For a rule, such a word stays as it is written.
_ORDINARY = re.compile(r"(?!.*([a-z])\1\1)[a-z]+(?:['’-][a-z]+)?", re.ASCII | re.IGNORECASE)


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
        words = [w for w in self._reader.read(text) if _is_disguised(text[w.start : w.end], w)]
        return Respelled(text, words) if words else None


def _is_disguised(written: str, word: Word) -> bool:
    # Shorter readings are mostly of abbreviations: "U.S." is no disguise of "us".
    is_word = word.kind is Kind.WORD and word.plain.isalpha() and len(word.plain) > 2
    return is_word and word.plain != written.lower() and not _ORDINARY.fullmatch(written)
