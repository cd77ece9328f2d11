import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.explain.masked import by_passage
from whyflag.explain.masking import MaskedText
from whyflag.explain.words import carry_over, checked_spans, spaced_spans, word_spans
from whyflag.text.post import Span

quick = settings(max_examples=150, derandomize=True, deadline=None)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't, you id!ot!", "Don't you id!ot"),
        ("f**k i.d.i.o.t a$$ well-known", "f**k i.d.i.o.t a$$ well known"),
        ("@sam see https://example.com/a #tag", "@sam see https://example.com/a #tag"),
        ("rat🐀rat 你好", "rat 🐀 rat 你 好"),
        (" ... ", ""),
    ],
)
def test_words(text, words):
    assert [text[start:end] for start, end in word_spans(text)] == words.split()


@quick
@given(st.text())
def test_words_are_in_order_and_inside_the_text(text):
    assert checked_spans(text, word_spans(text)) == word_spans(text)


@quick
@given(st.lists(st.tuples(st.text("ab,", min_size=1), st.booleans()), min_size=1))
def test_masking_tokens_is_joining_the_rest(tokens):
    text = " ".join(token for token, _ in tokens)
    (masked,) = MaskedText(text, spaced_spans(text)).keeping(np.array([[k for _, k in tokens]]))
    assert masked == " ".join(token for token, kept in tokens if kept)


def test_masking_leaves_punctuation_and_never_joins_neighbours():
    text = '"No," one🐀two, three'
    post = MaskedText(text, word_spans(text))
    assert post.without(slice(2, 3)) == '"No," one two, three'
    assert post.without(slice(3, 5)) == '"No," one🐀,'
    assert post.swapping({2: "and"}) == '"No," one and two, three'
    assert MaskedText(text, word_spans(text), mask="_").without(slice(0, 1)).startswith('"_," one')


def test_passages_end_with_sentences_and_make_up_the_post():
    text = "one two three four five six seven. " * 100
    parts = list(by_passage(text, word_spans(text)))
    assert "".join(part for part, _ in parts) == text
    assert [len(words) for _, words in parts] == [294, 294, 112]
    assert all(words == word_spans(part) for part, words in parts)


def test_scores_are_carried_over_by_overlap():
    own, words = (
        [Span(0, 2), Span(2, 4), Span(5, 9)],
        [Span(0, 4), Span(5, 6), Span(7, 9), Span(9, 12)],
    )
    scores = np.array([0.2, -0.5, 0.8])
    assert carry_over(own, scores, words).tolist() == [-0.5, 0.8, 0.8, 0]
    assert carry_over(own, scores, words, shares=True) == pytest.approx([-0.3, 0.4, 0.4, 0])
