import pytest

from whyflag.models.word_choice import choose_words


@pytest.mark.parametrize(
    ("scores", "marked"),
    [
        ([0.1, 0.9, 0.1, 0.6], "-x-x"),
        ([0.4, 0.9, 0.4, 0.3, 0.6, 0.4], "-xxxx-"),
        ([0.9, 0.49, 0, 0.49, 0.9], "xx-xx"),
        ([0.2, 0.3, 0.1], "-x-"),
        ([0, 0], "--"),
        ([], ""),
    ],
)
def test_strong_words_are_marked_with_the_fairly_strong_between_them(scores, marked):
    assert "".join("-x"[each] for each in choose_words(scores, 0.5)) == marked
