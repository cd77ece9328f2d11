"""Single characters: which plain letter each stands for, and which script it belongs to."""

import re
import unicodedata
from functools import lru_cache

import regex
from anyascii import anyascii

# Cyrillic, Greek and Armenian letters, by the Latin letter that they look like.
_LOOK_ALIKES = {
    "a": "аАαΑ", "b": "ВЬьвβΒ", "c": "сСϲϹ", "d": "ԁ", "e": "еЕєёεΕ", "g": "ԍց", "h": "һНнΗհ",
    "i": "іІїιΙӀ", "j": "јЈϳ", "k": "кКκΚ", "l": "ӏ", "m": "мМΜ", "n": "пηΝո", "o": "оОοΟσօ",
    "p": "рРρΡ", "q": "ԛ", "r": "г", "s": "ѕЅ", "t": "тТτΤ", "u": "υμս", "v": "νѵ", "w": "ԝԜωш",
    "x": "хХχΧ", "y": "уУүγΥ", "z": "Ζ",
}  # fmt: skip
_LATIN = {twin: letter for letter, twins in _LOOK_ALIKES.items() for twin in twins}
_UNSEEN = regex.compile(
    r"[\p{M}\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}\x00-\x08\x0e-\x1b\x7f]"
)

# Circled and squared letters are symbols to Unicode, but letters to a reader.
LETTER = r"\p{L}\p{N}Ⓐ-ⓩ🄰-🅉🅐-🅩🅰-🆉"


_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PUNCTUATION = _FULL_WIDTH | str.maketrans("’‘`´ʼ“”„«»…。", "'''''" + '"""""' + "..")
_ANY_PUNCTUATION = re.compile(f"[{''.join(map(chr, _PUNCTUATION))}]+")


def plain_punctuation(text: str) -> str:
    """`text` with typographic and full-width signs as on a typewriter. Offsets still hold."""
    return _ANY_PUNCTUATION.sub(lambda sign: sign[0].translate(_PUNCTUATION), text)


def plain_letters(word: str) -> str:
    """The Latin spelling of `word`. Unseen characters go, and letters with no twin stay."""
    return word if word.isascii() and word.isprintable() else "".join(map(_plain_letter, word))


@lru_cache(maxsize=4096)
def _plain_letter(char: str) -> str:
    if _UNSEEN.match(char):
        return ""
    if char in _LATIN:
        return _LATIN[char].upper() if char.isupper() else _LATIN[char]
    if char in "€£" or (char.isalpha() and script_of(char) != "Latin"):
        return char
    return anyascii(char)


@lru_cache(maxsize=4096)
def script_of(letter: str) -> str:
    """The first word of the letter's Unicode name, such as `Latin`, `Cyrillic` or `Cjk`."""
    base = unicodedata.normalize("NFKD", letter)[0]
    script = unicodedata.name(base, "unnamed").split()[0].title()
    return "Latin" if script == "Modifier" else script
