"""Plausibility and faithfulness, on cases small enough to work out by hand."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.metrics import faithfulness
from whyflag.metrics.plausibility import covered, iou_counts, iou_macro, merged_spans, single_spans

quick = settings(max_examples=60, derandomize=True, deadline=None)
marks = st.lists(st.booleans(), max_size=9)


@quick
@given(marks)
def test_spans_cover_what_was_marked(marked):
    for spans in (merged_spans(marked), single_spans(marked)):
        assert covered(spans, len(marked)).tolist() == marked


def test_two_halves_of_a_span_give_erasers_recall_of_two():
    halves, gold = [[(0, 1), (1, 2)]], [[(0, 2)]]
    assert iou_macro(iou_counts(halves, gold)) == pytest.approx((1, 2, 4 / 3))
    assert iou_macro(iou_counts(halves, gold, one_to_one=True)) == pytest.approx((0.5, 1, 2 / 3))


def test_abstaining_is_free_only_for_eraser():
    counts = iou_counts([[(0, 1)], []], [[(0, 1)], [(0, 1)]])
    assert iou_macro(counts).precision == 1
    assert iou_macro(counts, abstaining_is_free=False).precision == 0.5


@quick
@given(marks, marks, st.sampled_from([0.1, 0.25, 0.5]))
def test_one_to_one_finds_the_most_pairs(ours, theirs, threshold):
    few, many = sorted([merged_spans(ours), merged_spans(theirs)], key=len)

    def fits(a, b):
        a, b = set(range(*a)), set(range(*b))
        return len(a & b) / len(a | b) >= threshold

    most = max(sum(map(fits, few, order)) for order in permutations(many))
    counts = iou_counts([merged_spans(ours)], [merged_spans(theirs)], threshold, one_to_one=True)
    assert counts.hits == most


def test_normalised_faithfulness():
    # The last post is as likely without any text, so nothing can explain it.
    original, empty = np.array([0.9, 0.9, 0.9, 0.5]), np.array([0.1, 0.1, 0.1, 0.5])
    altered = np.array([0.7, 1.0, 0.0, 0.1])
    comprehensiveness = faithfulness.normalised_comprehensiveness(original, altered, empty)
    assert comprehensiveness == pytest.approx([0.25, 0, 1, 0])
    sufficiency = faithfulness.normalised_sufficiency(original, altered, empty)
    assert sufficiency == pytest.approx([0.75, 1, 0, 0])
