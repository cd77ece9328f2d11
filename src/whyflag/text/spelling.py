"""Finds the known words behind a disguised spelling. All input is lower-case and in plain letters.

Nothing here touches a word that the lexicon knows, and a word is never searched for the abusive
words inside it, so place names and identifiers stay as they are.
"""

import math
import re
from functools import cached_property
from itertools import groupby, islice, product
from string import ascii_lowercase

from whyflag.text.lexicon import Lexicon

LONGEST_WORD = 24
MOST_CANDIDATES = 512

# How far down the lexicon a guess may reach: the less a disguise shows, the commoner the word.
FUNCTION_WORDS = 200
EVERYDAY_WORDS = 3000
FAMILIAR_WORDS = 8000

_STAND_INS = {
    "0": "o", "1": "il", "2": "z", "3": "e", "4": "a", "5": "s", "6": "gb", "7": "t", "8": "b",
    "9": "g", "@": "a", "$": "s", "!": "il", "|": "il", "+": "t", "€": "e", "£": "el",
}  # fmt: skip
_FIRST_GUESS = str.maketrans({sign: letters[0] for sign, letters in _STAND_INS.items()})
_UNIT = "[$€£]|s|st|nd|rd|th|am|pm|k|m|bn|x|[gkmt]b|[ck]m|kg|ft|h|p"
_QUANTITY = re.compile(rf"[$€£]?(?:[\d+]+(?:{_UNIT})?|\d{{2,}}[a-z]{{1,2}})")
_STRETCH = re.compile(r"([a-z])\1\1+")
_DOUBLED = re.compile(r"(.)\1")


class Speller:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    def unmask(self, word: str) -> str | None:
        """The known word that `word` is, or spells with digits, signs or stretched letters."""
        if word in self._lexicon:
            return word
        word = _STRETCH.sub(r"\1\1\1", word)
        if len(word) > 3 * LONGEST_WORD or _QUANTITY.fullmatch(word):
            return None
        if "*" in word:
            return self._fill_stars(word.translate(_FIRST_GUESS))
        if word.isalpha() and not _DOUBLED.search(word):
            return None  # nothing stands for a letter, and nothing can be shortened
        choices = []
        for char, run in groupby(word):
            length = len(list(run))
            letters = _STAND_INS.get(char, char)
            choices.append([letter * n for n in range(1, min(length, 2) + 1) for letter in letters])
        candidates = ["".join(parts) for parts in islice(product(*choices), MOST_CANDIDATES)]
        # Shorten as little as explains the spelling: a doubled letter is seldom a disguise.
        whole = self._lexicon.likeliest(c for c in candidates if len(c) == len(word))
        found = whole or self._lexicon.likeliest(candidates)
        if found is None or self._lexicon.is_among(found, FUNCTION_WORDS):
            return found
        return found if len(found) > 2 and len(word) > 2 else None

    def function_word(self, digits: str) -> str | None:
        """The short common word that digits alone would spell, such as `i` for `1`."""
        word = digits.translate(_FIRST_GUESS)
        return word if self._lexicon.is_among(word, FUNCTION_WORDS) else None

    def mend(self, word: str) -> str | None:
        """The familiar word that `word` is but for two swapped letters or a missing one."""
        if not 4 <= len(word) <= LONGEST_WORD:
            return None
        cuts = [(word[:at], word[at:]) for at in range(1, len(word))]
        swapped = [left[:-1] + right[0] + left[-1] + right[1:] for left, right in cuts]
        filled = [left + c + right for left, right in cuts for c in ascii_lowercase]
        for candidates in (swapped, filled if len(word) > 4 else []):
            known = self._lexicon.ranks.keys() & candidates
            familiar = (c for c in known if self._lexicon.is_among(c, FAMILIAR_WORDS))
            if found := self._lexicon.likeliest(familiar):
                return found
        return None

    def split_joined(self, word: str) -> list[str] | None:
        """The everyday words that `word` runs together, if it is nothing else."""
        if len(word) < 6:
            return None
        lexicon, parts = self._lexicon, self.segment(word)
        plain = [part for part in parts if part not in lexicon.abusive]
        # Two words make many an innocent name or compound, so abuse needs a function word.
        careful = len(parts) == 2 and len(plain) == 1
        if careful and len(plain[0]) < 3:
            return None
        common = all(
            lexicon.is_among(part, FUNCTION_WORDS if careful or len(part) < 3 else EVERYDAY_WORDS)
            for part in plain
        )
        return parts if common else None

    def segment(self, letters: str) -> list[str]:
        """Cut unspaced letters into their likeliest words, by Zipf's law. Lengths are kept."""
        if not _QUANTITY.fullmatch(letters):
            guess = letters.translate(_FIRST_GUESS)
        else:
            return [letters]
        ranks = self._lexicon.ranks
        best = [(0.0, 0)]  # for each prefix: its cost, and where its last word starts
        for end in range(1, len(guess) + 1):
            options = []
            for start in range(max(0, end - LONGEST_WORD), end):
                rank = ranks.get(guess[start:end])
                cost = 3 + math.log(rank) if rank else 13 + 2 * (end - start)
                options.append((best[start][0] + cost, start))
            best.append(min(options))
        parts, end = [], len(guess)
        while end:
            parts.append(guess[best[end][1] : end])
            end = best[end][1]
        return parts[::-1]

    def _fill_stars(self, word: str) -> str | None:
        # One last star is a footnote or a correction, and a first one is emphasis.
        if word[0] == "*" or (word[-1] == "*" and word.count("*") == 1):
            return None
        pattern = re.compile(re.escape(word).replace(r"\*", "."))
        return self._lexicon.likeliest(filter(pattern.fullmatch, self._starred.get(len(word), ())))

    @cached_property
    def _starred(self) -> dict[int, list[str]]:
        """The words that stars may hide, by length."""
        words = sorted(
            {*islice(self._lexicon.ranks, EVERYDAY_WORDS), *self._lexicon.abusive}, key=len
        )
        return {length: list(group) for length, group in groupby(words, key=len)}
