import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.syntax.words import split_words

TRICKY = [
    "don",
    "n",
    "t",
    "m",
    "'",
    "’",
    " ",
    " ",
    "\n",
    "its",
    "a",
    "@",
    "#",
    ".",
    "www.",
    "1",
    "😀",
]
texts = st.text() | st.lists(st.sampled_from(TRICKY) | st.characters()).map("".join)


def forms(text):
    return "|".join(text[start:end] for start, end in split_words(text))


@pytest.mark.parametrize(
    "expected, text",
    [
        ("I|ca|n't|go|,|Sam|'s|here|.", "I can't go, Sam's here."),
        ("i|m|sure|they|do|nt", "im sure they dont"),
        ("i|' m|sure|they|do|n ' t", "i ' m sure they don ' t"),
        ("it|s|a|cat|in|its|box", "its a cat in its box"),
        ("@sam_1|see|#MondayBlues|!!", "@sam_1 see #MondayBlues!!"),
        (
            "(|https://example.org/a?b=1|)|,|me@example.org",
            "(https://example.org/a?b=1), me@example.org",
        ),
        ("nice|👩‍👩‍👧|👍🏽|🇳🇿|:)", "nice👩‍👩‍👧👍🏽🇳🇿 :)"),
        ("Dr.|Who|paid|$|3.50|in|the|U.S.", "Dr. Who paid $3.50 in the U.S."),
        ("well|-|known|anti-war|e-mail", "well-known anti-war e-mail"),
        ("h*ck|da\u200brn|<user>|<number>", "h*ck da\u200brn <user> <number>"),
        ("x.com/rat|,|u/rat|(|@the-rat|)|@the.rat|'s", "x.com/rat, u/rat (@the-rat) @the.rat's"),
        ("(|(|(|them|)|)|)|(@(@(@(@(|@sam|))))))))|👍", "(((them))) (@(@(@(@(@sam))))))))👍"),
    ],
)
def test_splits_as_the_treebank_does(text, expected):
    assert forms(text) == expected


@settings(derandomize=True, max_examples=500, deadline=None)
@given(texts)
def test_words_are_in_order_and_leave_out_only_space(text):
    end = 0
    for span in split_words(text):
        assert end <= span.start < span.end
        assert not text[end : span.start].strip()
        assert text[span.start : span.end] == text[span.start : span.end].strip()
        end = span.end
    assert not text[end:].strip()
