from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from whyflag.syntax.decoding import best_tree


def total(scores, heads):
    return sum(scores[word, head - 1 if head else word] for word, head in enumerate(heads))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    scores=st.integers(1, 5).flatmap(
        lambda n: arrays(np.float32, (n, n), elements=st.integers(-9, 9), fill=st.nothing())
    )
)
def test_equals_brute_force(scores, is_tree):
    size = len(scores)
    trees = filter(is_tree, product(range(size + 1), repeat=size))
    heads = best_tree(scores)
    assert is_tree(heads)
    assert total(scores, heads) == max(total(scores, tree) for tree in trees)


@pytest.mark.parametrize("spread", [0, 1])
def test_a_full_window_of_noise_or_ties_gives_a_tree(spread, is_tree):
    assert is_tree(best_tree(spread * np.random.default_rng(0).normal(size=(256, 256))))
