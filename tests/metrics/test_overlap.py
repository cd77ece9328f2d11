import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from whyflag.metrics.overlap import token_f1

WORDS = st.sets(st.integers(0, 9))


@settings(derandomize=True, deadline=None)
@given(WORDS, WORDS)
def test_token_f1_equals_scikit_learns(marked, gold):
    bits = [[at in words for at in range(10)] for words in (gold, marked)]
    assert token_f1(marked, gold) == pytest.approx(f1_score(*bits, zero_division=0))
