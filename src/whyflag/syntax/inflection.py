"""English's regular endings, undone. Spelling is ambiguous, so the likeliest stem comes first."""

import re

_PLURALS = [
    (re.compile(rf"(?:{ending})$"), stems)
    for ending, stems in [
        (r"(?<=.)(?:ss|ous|sis|itis)", []),
        (r"(?<=..)men", [(2, "an")]),
        (r"(?<=..)ies", [(3, "y"), (1, "")]),
        (r"ves", [(1, ""), (3, "f"), (3, "fe")]),
        (r"(?:ch|sh|ss|zz|x|...o)es", [(2, ""), (1, "")]),
        (r"[osz]es", [(1, ""), (2, "")]),
        (r"(?<=\w)'s", [(2, "")]),
        (r"(?<=...)(?:s|(?<![eiotuz])z)|(?<=\w[^aeiouy])s|(?<=\d)s", [(1, "")]),
    ]
]
_VERB_ENDING = re.compile(r"(.*[aeiouy].*?)(?:ed|ing|(?<=..)in)")
_DOUBLED = re.compile(r"([^aeiou])\1$")
# "hated" is not from "hat", which would have doubled its t.
_ONE_SHORT_SYLLABLE = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")
_LOST_ITS_E = re.compile(
    r"(?:[cuv]|[^z]z|[^s]s|[^gn]g|[^aeilorw]l|[^aeiou](?:at|[iu]r|[aiou][dk]))$"
)


def singulars(word: str) -> list[str]:
    """What a lower-case word could be the plural of."""
    for ending, stems in _PLURALS if word.endswith(("s", "z", "men")) else ():
        if ending.search(word):
            return [word[:-cut] + added for cut, added in stems]
    return []


def infinitives(word: str) -> list[str]:
    """What a lower-case word could be the past or the participle of, `goin` included."""
    found = _VERB_ENDING.fullmatch(word)
    if not found or word.endswith(("eed", "ain", "oin")):
        return []
    stem = found[1]
    if word.endswith("ied"):
        return [f"{stem[:-1]}y", f"{stem}e"]
    if _DOUBLED.search(stem):
        return [stem, stem[:-1]] if stem[-1] in "flsz" else [stem[:-1], stem]
    if _ONE_SHORT_SYLLABLE.fullmatch(stem):
        return [f"{stem}e"]
    return [f"{stem}e", stem] if _LOST_ITS_E.search(stem) else [stem, f"{stem}e"]
