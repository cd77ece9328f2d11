"""Reads a post as a person would: its words in plain spelling, each tied to its place in the text.

Links and mentions are left out, so they cannot sway a verdict.
"""

from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex
from anyascii import anyascii

from whyflag.text.addresses import LINK, MENTION
from whyflag.text.letters import LETTER, plain_letters, plain_punctuation, script_of
from whyflag.text.lexicon import ANY_NAME, Lexicon
from whyflag.text.spelling import FAMILIAR_WORDS, LONGEST_WORD, Speller


class Kind(Enum):
    WORD = "word"
    EMOJI = "emoji"
    MARK = "mark"  # a full stop, question mark or quotation mark; never evidence


class Word(NamedTuple):
    start: int
    end: int
    plain: str  # lower-case, and more than one word for a contraction, hashtag or emoji
    kind: Kind = Kind.WORD


_UNSEEN = r"\p{M}\p{Cf}"
_SIGN = r"@$!|*+€£"  # may stand for a letter
_LONE = rf"[{LETTER}@$!][{_UNSEEN}]*+"
_SYMBOLS = rf"(?!\*\*) [^\s{LETTER}@$!]{{1,3}}+"
_GAP = rf"(?: \s{{0,2}}+ {_SYMBOLS} \s{{0,2}}+ | \s{{1,20}}+ )"
_NOT_PROSE = regex.compile(
    rf"""(?<![{LETTER}{_UNSEEN}])(?:
        (?: [A-Za-z]{{2,}}+ ,?[ ] )++ (*SKIP)(*FAIL)  # plain words, passed over at once
      | {LINK}
      | (?<![@$]) (?<mention> {MENTION} ) (?:'s\b)?
      | (?<![{LETTER}]['{_SIGN}]) (?<lone>{_LONE})
        (?: {_GAP} (?<lone>{_LONE}) (?![{LETTER}] | ['{_SIGN}]\p{{L}}{{2}} | \*\*) ){{2,}}
    )""",
    regex.VERBOSE,
)
_CHUNK = regex.compile(r"\S+")
_PART = regex.compile(
    rf"""(?<word> [{LETTER}{_SIGN}] [{LETTER}{_SIGN}{_UNSEEN}\x00-\x08]*+
            (?: ['._-] [{LETTER}{_SIGN}] [{LETTER}{_SIGN}{_UNSEEN}]*+ )*+ )
      | (?<emoji> (?=\p{{Extended_Pictographic}}) \X )
      | (?<mark> [.?"] )""",
    regex.VERBOSE,
)
_JOINED = regex.compile(r"[^._-]+")
_LETTERS = regex.compile(rf"[{LETTER}][{LETTER}{_UNSEEN}]*+(?:'[{LETTER}][{LETTER}{_UNSEEN}]*+)*+")
_CORE = regex.compile(r"(?<before>[!|*+]*+)(?<core>.*[^!|*+])", regex.DOTALL)
_PRODUCT_CODE = regex.compile(r"[A-Z]\d{2,}!*")  # the A55 is a road
_HUMP = regex.compile(r"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\d+")


class Reader:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._speller = Speller(lexicon)
        self._read_short_chunk = lru_cache(maxsize=30_000)(self._read_chunk)

    def read(self, text: str) -> list[Word]:
        text = plain_punctuation(text)
        words: list[Word] = []
        done = 0
        for found in _NOT_PROSE.finditer(text):
            if found["mention"] and self._spells_word(found[0]):
                continue
            words += self._read_prose(text, done, found.start())
            if found["lone"]:
                words += self._read_spaced(text, found.spans("lone"))
            done = found.end()
        words += self._read_prose(text, done, len(text))
        return self._tidy(text, words)

    def _spells_word(self, mention: str) -> bool:
        """Whether the @ stands for an a."""
        word = self._speller.unmask(plain_letters(mention).lower()) or ""
        return word in self._lexicon.abusive or self._lexicon.is_among(word, FAMILIAR_WORDS)

    def _read_prose(self, text: str, start: int, end: int) -> list[Word]:
        words: list[Word] = []
        # This runs for every word, and `Word(...)` takes twice as long as making the tuple.
        make, remembered = tuple.__new__, self._read_short_chunk
        for found in _CHUNK.finditer(text, start, end):
            at, stop = found.span()
            read = remembered if stop - at <= LONGEST_WORD else self._read_chunk
            for first, last, plain, kind in read(text[at:stop]):
                words.append(make(Word, (at + first, at + last, plain, kind)))
        return words

    def _read_chunk(self, chunk: str) -> list[Word]:
        """The words in a stretch of text that has no space in it."""
        words: list[Word] = []
        for part in _PART.finditer(chunk):
            start, end = part.span()
            if (lower := chunk[start:end].lower()).isalpha() and lower in self._lexicon.ranks:
                words.append(Word(start, end, self._lexicon.reading(lower)))
            elif part["word"]:
                words += self._read_joined(chunk, start, end)
                if part[0][-1] == "!":
                    words.append(Word(end - 1, end, ".", Kind.MARK))
            elif part["mark"]:
                words.append(Word(start, end, part[0], Kind.MARK))
            elif name := self._emoji_name(part[0]):
                words.append(Word(start, end, name, Kind.EMOJI))
        return words

    def _read_joined(self, chunk: str, start: int, end: int) -> Iterator[Word]:
        """Letters and signs with dots, dashes or underscores between: one word, or several."""
        pieces = list(_JOINED.finditer(chunk, start, end))
        if 1 < len(pieces) <= LONGEST_WORD:
            spelled = [plain_letters(piece[0]).lower().rstrip("!") for piece in pieces]
            if not all(len(piece) > 1 and piece in self._lexicon for piece in spelled):
                whole = "".join(spelled)
                if whole in self._lexicon:
                    end = start + len(chunk[start:end].rstrip("!"))
                    yield Word(start, end, self._lexicon.reading(whole))
                    return
        for piece in pieces:
            yield from self._read_signed(chunk, *piece.span())

    def _read_signed(self, chunk: str, start: int, end: int) -> Iterator[Word]:
        """Letters and signs. The signs stand for letters, or else they part words."""
        if _PRODUCT_CODE.fullmatch(chunk, start, end):
            yield Word(start, end, chunk[start:end].lower().rstrip("!"))
            return
        if chunk[start:end].lower() in self._lexicon:
            yield Word(start, end, self._lexicon.reading(chunk[start:end].lower()))
            return
        core = _CORE.match(chunk, start, end)
        if core is None:
            return
        whole, inner = (start, end), core.span("core")
        starred = chunk.endswith("**", start, end) and not core["before"]
        for first, last in (whole, inner) if starred else (inner, whole):
            if word := self._speller.unmask(plain_letters(chunk[first:last]).lower()):
                yield Word(first, last, self._lexicon.reading(word))
                return
        for found in _LETTERS.finditer(chunk, start, end):
            hashtag = found.start() > 0 and chunk[found.start() - 1] == "#"
            if plain := self._spell(found[0], hashtag=hashtag):
                yield Word(*found.span(), " ".join(map(self._lexicon.reading, plain)))

    def _spell(self, written: str, *, hashtag: bool) -> list[str]:
        """The plain words for letters and digits, as far as they can be told."""
        if written.lower() in self._lexicon:
            return [written.lower()]
        cased = plain_letters(written).removesuffix("'s").removesuffix("'S")
        word = cased.lower()
        if known := self._speller.unmask(word):
            return [known]
        scripts = [script_of(char) for char in written if char.isalpha()]
        if 2 * scripts.count("Latin") < len(scripts):
            return [written.lower()]
        cased = anyascii(cased)
        word = cased.lower()
        humps = [hump.lower() for hump in _HUMP.findall(cased)]
        if len(humps) > 1 and all(self._lexicon.is_among(hump, 20_000) for hump in humps):
            return humps
        if hashtag and word.isalpha():
            return self._speller.segment(word)
        if word.isalpha() and not cased.istitle() and (mended := self._speller.mend(word)):
            return [mended]
        return self._speller.split_joined(word) or word.split()

    def _read_spaced(self, text: str, places: list[tuple[int, int]]) -> Iterator[Word]:
        """Letters that stand apart. A wider gap ends a word; without one the lexicon decides."""
        if not any(text[start].isalpha() or ord(text[start]) > 127 for start, _ in places):
            yield from self._read_prose(text, places[0][0], places[-1][1])
            return
        gaps = [text[left[1] : right[0]] for left, right in pairwise(places)]
        usual = min(gaps, key=lambda gap: (len(gap), gap.isspace()))
        groups = [[places[0]]]
        for gap, place in zip(gaps, places[1:], strict=True):
            if gap != usual and gap.strip() != "'":
                groups.append([])
            groups[-1].append(place)
        for group in groups:
            while group and text[group[-1][0]] == "!":
                group.pop()
            letters = "".join((plain_letters(text[at]).lower() or " ")[0] for at, _ in group)
            whole = self._speller.unmask(letters) if letters else None
            done = 0
            for part in [letters] if whole else self._speller.segment(letters):
                span = group[done][0], group[done + len(part) - 1][1]
                yield Word(*span, self._lexicon.reading(whole or part))
                done += len(part)

    def _emoji_name(self, emoji: str) -> str:
        names = regex.findall(r":(\w+):", anyascii(emoji))
        readings = (self._lexicon.readings.get(f":{name}:", name) for name in names)
        return " ".join(" ".join(readings).replace("_", " ").split())

    def _tidy(self, text: str, words: list[Word]) -> list[Word]:
        """Drop what only repeats or ends the post, and read digits among disguised words."""
        tidy: list[Word] = []
        ordinary = Kind.WORD  # an enum's member is slow to look up
        for index, word in enumerate(words):
            if word.kind is not ordinary or word.plain == ANY_NAME:
                if tidy and tidy[-1].plain == word.plain and tidy[-1].kind is word.kind:
                    tidy[-1] = tidy[-1]._replace(end=word.end)
                    continue
                if word.plain == "." and (not tidy or tidy[-1].kind is Kind.MARK):
                    continue
            elif word.plain.isdigit() and _hide_digits(text, words[max(0, index - 2) : index + 3]):
                word = word._replace(plain=self._speller.function_word(word.plain) or word.plain)
            tidy.append(word)
        if tidy and tidy[-1].plain == ".":
            tidy.pop()
        return tidy


def _hide_digits(text: str, words: list[Word]) -> bool:
    """Whether any of the words was written with a digit for a letter."""
    return any(w.plain.isalpha() and any(map(str.isdigit, text[w.start : w.end])) for w in words)
