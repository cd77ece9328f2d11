"""Classification, ranking and bias metrics beside scikit-learn's, with and without weights."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.metrics import ranking
from whyflag.metrics.bias import bias_aucs, power_mean
from whyflag.metrics.classification import binary_scores, classification_report, confusion, one_hot

reference = pytest.importorskip("sklearn.metrics")
quick = settings(max_examples=25, derandomize=True, deadline=None)
labels = st.sampled_from(["a", "b", "c"])
# Few distinct scores, so that ties are common.
scored = st.lists(st.tuples(st.booleans(), st.integers(0, 4), st.integers(1, 3)), max_size=20).map(
    lambda rows: np.array([(True, 2, 1), (False, 2, 1), *rows]).T
)


@quick
@given(st.lists(st.tuples(labels, labels), min_size=1, max_size=20))
def test_the_report(pairs):
    gold, predicted = zip(*pairs, strict=True)
    expected = reference.classification_report(gold, predicted, output_dict=True, zero_division=0)
    report = classification_report(gold, predicted)
    assert report.keys() == expected.keys()
    for key, figures in expected.items():
        assert report[key] == pytest.approx(figures)
    matrix = reference.confusion_matrix(gold, predicted, labels=list("abc"))
    assert (confusion(gold, predicted, "abc") == matrix).all()


@quick
@given(scored)
def test_each_row_of_weights_gives_its_own_figure(columns):
    gold, scores, weights = columns
    both = np.array([np.ones(len(gold)), weights])
    areas = [reference.roc_auc_score(gold, scores, sample_weight=row) for row in both]
    assert ranking.auroc(gold, scores, both) == pytest.approx(areas)
    f1 = [reference.f1_score(gold, scores >= 2, sample_weight=row) for row in both]
    assert binary_scores(gold, scores >= 2, both).f1 == pytest.approx(f1)


@quick
@given(scored)
def test_precision_against_recall(columns):
    gold, scores, _ = columns
    precision, recall, _ = reference.precision_recall_curve(gold, scores)
    assert ranking.auprc(gold, scores) == pytest.approx(reference.auc(recall, precision))
    expected = reference.average_precision_score(gold, scores)
    assert ranking.average_precision(gold, scores) == pytest.approx(expected)
    best = max(binary_scores(gold, scores >= each).f1 for each in scores)
    threshold = ranking.best_f1_threshold(gold, scores)
    assert binary_scores(gold, scores >= threshold).f1 == pytest.approx(best)


def test_one_class_against_the_rest():
    random = np.random.default_rng(0)
    gold, scores = random.choice(list("abc"), 60), random.dirichlet([1, 1, 1], 60)
    expected = reference.roc_auc_score(gold, scores, multi_class="ovr")
    assert ranking.macro_auroc(one_hot(gold, "abc"), scores) == pytest.approx(expected)


def test_auroc_needs_both_classes():
    assert np.isnan(ranking.auroc([1, 1], [0.2, 0.3])) and np.isnan(ranking.auroc([], []))


def test_a_group_that_is_scored_too_high_has_a_low_bpsn():
    aucs = bias_aucs(harmful=[1, 0, 1, 0], scores=[0.9, 0.7, 0.6, 0.1], member=[1, 1, 0, 0])
    assert aucs == (1, 0, 1)


def test_the_power_mean_leans_to_the_worst_group_and_skips_undefined_ones():
    assert power_mean([0.5, 1, np.nan]) == pytest.approx((33 / 2) ** -0.2)
    assert power_mean([0, 1]) == 0 and np.isnan(power_mean([np.nan]))
