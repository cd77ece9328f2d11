from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.text.lexicon import ANY_NAME, Lexicon
from whyflag.text.reading import Kind, Reader

COMMON = "the a i you are is all and an of they not do am for to".split()
RARE = "hate women good god pen tone max retry count mail email class kill café".split()
FILLER = [f"filler{n}" for n in range(300)]
READER = Reader(
    Lexicon(
        [*COMMON, *FILLER, *RARE],
        abusive=["vermin", "idiot", "ass"],
        names=["emily", "jamal", "jose", "garcia"],
        readings={"don't": "do not", "youre": "you are", ":rat:": "vermin"},
    )
)
SEEDED = settings(derandomize=True, max_examples=300, deadline=None)


def plain(text):
    return " ".join(word.plain for word in READER.read(text))


def written(text):
    return [text[word.start : word.end] for word in READER.read(text)]


@pytest.mark.parametrize(
    "disguise",
    [
        "They ARE Vermin!!!",
        "Ｔｈｅｙ　ａｒｅ　ｖｅｒｍｉｎ！",
        "thеy аrе vеrmіn",
        "ТНЕУ ARE VΕRΜΙΝ",
        "they are 𝐯𝐞𝐫𝐦𝐢𝐧",
        "they are ⓥⓔⓡⓜⓘⓝ",
        "they are ᴠᴇʀᴍɪɴ",
        "théy arë v̶e̶r̶m̶i̶n̶",
        "th\u200bey a\u200dr\u2060e ver\u00admin",
        "they\u200bare\u200bvermin",
        "7h3y 4r3 v3rm1n",
        "they @re verm!n",
        "they are v*rm*n",
        "they are v e r m i n",
        "t h e y  a r e  v e r m i n",
        "t h e y a r e v e r m i n",
        "they are v.e.r.m.i.n.",
        "they are v&e&r&m&i&n",
        "they are [v][e][r][m][i][n]",
        "they are v👏e👏r👏m👏i👏n",
        "they are v        e        r        m        i        n",
        "they are v \u200be \u200br \u200bm \u200bi \u200bn",
        "they are v-3-r-m-1-n",
        "they are v e e e r m i n",
        "theeeey arrrre vvveeerrrmmmiiinnn",
        "they_are&vermin",
        "they.are-vermin",
        "they+are|vermin",
        "they/are*vermin",
        "they are ver.min",
        "TheyAreVermin",
        "#theyarevermin",
        "they are vemrin",
        "they are vrmin",
        "they are **vermin**",
        "they are 🐀🐀🐀",
        "they\r\nare\t\u00a0vermin",
    ],
)
def test_a_disguise_reads_as_the_plain_text(disguise):
    assert plain(disguise) == "they are vermin"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("max_retry_count", "max retry count"),
        ("Assam", "assam"),
        ("class", "class"),
        ("1999 for $5 and 10am", "1999 for 5 and 10am"),
        ("45$ for an A55", "45 for an a55"),
        ("an a55", "an ass"),
        ("1 h4t3 you", "i hate you"),
        ("1 of the 4", "1 of the 4"),
        ("goooood", "good"),
        ("e-mail", "email"),
        ("you are a n i d i o t", "you are an idiot"),
        ("I don’t", "i do not"),
        ("y o u ' r e", "you are"),
        ("the a$$ and the @ss", "the ass and the ass"),
        ("an id**t v****n", "an idiot vermin"),
        ('"good"... not? no.', '" good " not ? no'),
        ("café", "café"),
        ("Привет мир", "привет мир"),
    ],
)
def test_reading(text, expected):
    assert plain(text) == expected


@pytest.mark.parametrize(
    "extra",
    [
        "@vermin_fan",
        "@a.b@example.social",
        "https://example.com/idiot?a=1",
        "WWW.EXAMPLE.COM/vermin",
        "vermin.example.org/idiot",
        "idiot@example.com",
        "u/vermin",
        "**@vermin**",
        "youtu.be/an-idiot",
        "<user>",
    ],
)
def test_links_and_mentions_are_not_read(extra):
    assert plain(f"{extra} you are {extra} good {extra}") == "you are good"


def test_words_beside_a_mention_are_read():
    assert plain("@emily,idiot (@jamal)vermin") == "idiot vermin"


def test_every_listed_name_reads_the_same():
    assert {plain(name) for name in ("Emily", "JAMAL", "Jamal's", "José García")} == {ANY_NAME}


def test_spans_hold_the_whole_disguised_word():
    text = "😀 you  are\r\nan i d i o t, ve\u0301rmin\u0301!"
    assert written(text) == ["😀", "you", "are", "an", "i d i o t", "ve\u0301rmin\u0301"]


@SEEDED
@given(st.text() | st.text("ai1 @$!*._-'#\u200b\u0301е😀\r\n\ud800ß"))
def test_spans_are_in_order_and_inside_any_text(text):
    words = READER.read(text)
    assert all(0 <= word.start < word.end <= len(text) and word.plain.strip() for word in words)
    assert all(left.end <= right.start for left, right in pairwise(words))


@SEEDED
@given(
    st.lists(st.sampled_from(["you", "are", "vermin", "hate", "women"]), min_size=1, max_size=8),
    st.sampled_from([" ", "  ", "\r\n", "_", "&", " 😀 ", ", "]),
)
def test_words_slice_back_whatever_parts_them(words, gap):
    text = gap.join(words)
    found = [word for word in READER.read(text) if word.kind is Kind.WORD]
    assert [text[word.start : word.end] for word in found] == words
