"""Splits text into the words of Universal Dependencies, as the English Web Treebank does.

No model is involved, so the words of a post are known before it is parsed.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

import regex

from whyflag.errors import InputError
from whyflag.text.addresses import LINK, MENTION
from whyflag.text.post import Span

# Twice what 1 MB of prose holds. The parser's time goes by words, and any symbol can be one.
MAX_WORDS = 400_000

_APOSTROPHE = "['’`´]"
_ABBREVIATIONS = (
    "mr|mrs|ms|dr|prof|st|jr|sr|vs|etc|inc|corp|ltd|co|gov|gen|lt|col|rev|sen|ft|mt|ave|blvd|"
    "capt|sgt|dept|approx|attn|esp|ext|jan|feb|aug|sept?|oct|nov|dec|tues?|thurs?|fri"
)
_PREFIXES = (
    "e|anti|co|counter|cross|de|ex|inter|intra|mid|mis|multi|neo|non|over|post|pre|pro|pseudo|"
    "re|semi|sub|ultra|un"
)
_ENDINGS = "com|org|net|edu|gov|info|io|uk|ly|doc|xls|pdf|jpg|gif|png|html?|txt"
_UNITS = "[ap]m|[kmbx]|bn|mm|cm|km|kg|lbs?|oz|ft|mph|[kmg]b|hrs?|mins?|yrs?"

_ADDRESS = regex.compile(rf"(?<![\p{{L}}\p{{N}}\p{{M}}\p{{Cf}}])(?:{LINK}|(?<![@$])(?:{MENTION}))")
_AFTER_LINK = ".,;:!?)]'’”"

# Every repeat that can fail late is bounded, which keeps splitting linear in the text's length.
_HASHTAG = r"\#\d{0,8}\p{L}\w*"
_EMOJI = (
    # A flag is spelt out, because `\X` would count back over every flag before it.
    r"\p{Regional_Indicator}{1,2}|(?=\p{Extended_Pictographic})(?![©®™])\X"
    r"|[:;=]['-]?(?:[()]{1,4}|[DPp/])(?![\w/])|\(:|\^_*\^|-_-|<3(?!\d)"
)
# Marks and invisible characters belong to their word, and so do the signs in "h*ck" and "ki$$".
_LETTER = r"[\p{L}\p{N}\p{M}\p{Cf}--\p{Extended_Pictographic}]"
_JOINER = (
    rf"(?<=\p{{L}})(?:\*{{1,8}}|[$@_]|{_APOSTROPHE})(?=\p{{L}})|(?<=\d){_APOSTROPHE}(?=s)|_(?=\d)"
    r"|(?<=\p{Ll})!(?=\p{Ll})|(?<=\p{L})\$\$|(?<=\p{Lu})&(?=\p{Lu})"
)
_SYMBOL = r"[[\p{P}\p{S}]--[\p{Extended_Pictographic}\p{Regional_Indicator}]]"
_WORD = regex.compile(
    "|".join(
        [
            rf"(?:(?![#<]\w){_SYMBOL}){{8,}}+",  # Or each would cost the parser a word.
            _HASHTAG,
            r"<(?:number|percent|money|time|date|url|email|phone|censored)>",
            _EMOJI,
            # Ignoring case, [\w-] would take "ff" as one letter or two, in exponential time.
            rf"(?:\w[\w-]{{0,63}}(?:\.[\w-]{{1,63}}){{0,4}})?\.(?i:{_ENDINGS})\b",
            r"(?:alt|comp|misc|rec|sci|soc)(?:\.[a-z][a-z-]*+)++",  # newsgroups
            rf"(?i:(?:{_ABBREVIATIONS})\.(?!\.)|[wb]/(?:out|[oct])\b|w/)",
            r"\p{L}(?:\.\p{L}){1,8}(?!\w)(?:\.(?!\.))?|^[A-HJ-Z]\.$",
            r"(?:1-)?(?:\d{3}[-/])?(?:\d\d)?\d-\d{4}\b|\d{5}-\d{4}\b|\d{1,2}-\d\d?-\d{2,4}\b",
            r"\d{1,4}(?:/\d{1,4}){1,2}\b|\d++(?:[.,:]\d++)++",
            rf"\d++(?=(?i:{_UNITS})\b)|^{_APOSTROPHE}(?i:s|m|d|ll|re|ve|em|\d\ds?)\b",
            rf"(?i:(?:{_PREFIXES})-(?=\w))?{_LETTER}++(?:(?:{_JOINER}){_LETTER}*+)*+",
            r"[.!?…]++|(?P<sign>[-=*_~+<>#$/'’])(?P=sign)*+|.",
        ]
    ),
    regex.VERSION1,
)
_CLITIC = re.compile(rf"(?<=[^\W0])(?:n{_APOSTROPHE}t|{_APOSTROPHE}(?:s|m|d|ll|re|ve))$", re.I)
_RUN_TOGETHER = (
    "i|m i|ve you|re you|ve you|ll you|d they|re they|ve they|ll they|d we|ve he|s she|s that|s "
    "what|s there|s where|s who|s here|s it|ll do|nt does|nt did|nt ca|nt wo|nt ai|nt is|nt are|nt "
    "was|nt were|nt has|nt have|nt had|nt could|nt would|nt should|nt must|nt could|ve would|ve "
    "should|ve can|not gon|na wan|na got|ta out|ta lem|me gim|me a|lot"
)
_CUTS = {pair.replace("|", ""): pair.index("|") for pair in _RUN_TOGETHER.split()}
# These are words in their own right, except before the words listed.
_CUTS_BEFORE = {
    "its": (
        2,
        "a an the not no just so too all also always never been about like because only really "
        "very still my your his her their our ok okay time going gonna pretty good great hard "
        "in on at for to that what how up probably actually almost called true funny worth "
        "nice fine better important possible cheap kinda kind getting now already as it you me us",
    ),
    "your": (3, "a an the not so just too gonna going welcome all such still being in"),
    "ur": (1, "a an the not so just too gonna going welcome all such still being in"),
    "lets": (3, "go get see be do not just say make all have talk try hope face keep take"),
    "ill": (1, "be go get do have just take never give tell let see try make"),
}
_FOLLOWERS = {word: frozenset(after.split()) for word, (_, after) in _CUTS_BEFORE.items()}
_SPACED_CLITIC = (
    rf"(?:(?<=\wn )(?P<negation>{_APOSTROPHE} t)"
    rf"|(?<=\w )(?P<clitic>{_APOSTROPHE} (?:s|m|d|ll|re|ve)))"
)
_CHUNK = re.compile(rf"{_SPACED_CLITIC}(?!\w)|\S+", re.I)
_NEXT_WORD = re.compile(r" (\w{1,12})")
_LONGEST_REMEMBERED = 64

KINDS = regex.compile(
    f"(?P<link>{LINK}|<url>|<email>)|(?P<mention>{MENTION})"
    f"|(?P<hashtag>{_HASHTAG})|(?P<emoji>{_EMOJI})",
    regex.VERSION1,
)


def split_words(text: str) -> list[Span]:
    """The words of a text, in order. Together they hold everything but the space between them."""
    return list(_words(text))


def refuse_wordy(text: str) -> None:
    """Raise `InputError` for a text with too many words to parse, reading no further than that."""
    if len(text) > MAX_WORDS and any(islice(_words(text), MAX_WORDS, None)):
        raise InputError(
            f"the post is over the parser's limit of {MAX_WORDS:,} words and symbols; "
            "split it into smaller posts"
        )


def _words(text: str) -> Iterator[Span]:
    # Each word is held back, since the next may take its last letter.
    held = Span(0, 0)
    for word in _overlapping_words(text):
        if held.start < (end := min(held.end, word.start)):
            yield held if end == held.end else Span(held.start, end)
        held = word
    if held.end:
        yield held


def _overlapping_words(text: str) -> Iterator[Span]:
    for found in _CHUNK.finditer(text):
        start, end = found.span()
        chunk = found[0]
        if found.lastgroup:
            # In "don ' t" the n belongs to the negation, and may be all there was of its word.
            yield Span(start - 2 if found.lastgroup == "negation" else start, end)
        elif cut := _cut_by_context(chunk, text, end):
            yield from (Span(start, start + cut), Span(start + cut, end))
        else:
            ends = _remembered_ends(chunk) if len(chunk) <= _LONGEST_REMEMBERED else _ends(chunk)
            word_start = start
            for word_end in ends:
                yield Span(word_start, start + word_end)
                word_start = start + word_end


def _cut_by_context(chunk: str, text: str, end: int) -> int:
    lower = chunk.lower()
    if lower not in _FOLLOWERS:
        return 0
    following = _NEXT_WORD.match(text, end)
    return _CUTS_BEFORE[lower][0] if following and following[1].lower() in _FOLLOWERS[lower] else 0


def _ends(chunk: str) -> Iterator[int]:
    """Where each word ends in a stretch of text that has no space. An address is one word."""
    done = 0
    for found in _ADDRESS.finditer(chunk):
        yield from _prose_ends(chunk[done : found.start()], done)
        done = found.start() + len(found[0].rstrip(_AFTER_LINK))
        yield done
    yield from _prose_ends(chunk[done:], done)


def _prose_ends(prose: str, offset: int) -> Iterator[int]:
    for found in _WORD.finditer(prose):
        word = found[0]
        if cut := _CUTS.get(word.lower()):
            yield offset + found.start() + cut
        elif clitic := _CLITIC.search(word):
            yield offset + found.start() + clitic.start()
        yield offset + found.end()


@lru_cache(maxsize=20_000)
def _remembered_ends(chunk: str) -> tuple[int, ...]:
    return tuple(_ends(chunk))
