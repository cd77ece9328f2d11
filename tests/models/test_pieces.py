from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.models.pieces import MOST_PIECES_A_WORD, WINDOW_PIECES, windows

WORDS = st.tuples(st.sampled_from(["word"] * 12 + ["."]), st.integers(1, MOST_PIECES_A_WORD))


@settings(derandomize=True, deadline=None)
@given(st.lists(WORDS, min_size=1, max_size=60), st.integers(1, 5))
def test_windows_cover_a_post_and_overlap_unless_a_sentence_ends(sized, copies):
    words = [word for word, _ in sized] * copies
    pieces = [(0,) * size for _, size in sized] * copies
    found = windows(words, pieces)
    assert (found[0].start, found[-1].stop) == (0, len(words))
    assert all(sum(map(len, pieces[window])) <= WINDOW_PIECES for window in found)
    for left, right in pairwise(found):
        assert left.start < right.start <= left.stop
        assert right.start < left.stop or words[left.stop - 1] == "."


def test_a_post_without_words_has_no_window():
    assert windows([], []) == []
