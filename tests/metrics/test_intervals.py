import numpy as np
import pytest

from whyflag.metrics import intervals
from whyflag.metrics.intervals import bootstrap, mean_interval, wilson


def test_wilson_gives_newcombes_examples():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
    assert wilson(0, 0) == (0, 1)


def test_a_means_interval_is_close_to_the_normal_one_and_repeats():
    values = np.random.default_rng(1).normal(size=400)
    reach = 1.96 * values.std() / 20
    found = mean_interval(values, resamples=2000)
    assert found == pytest.approx((values.mean() - reach, values.mean() + reach), abs=0.01)
    assert found == mean_interval(values, resamples=2000) != mean_interval(values, seed=1)


def test_every_resample_draws_as_many_posts_as_there_are(monkeypatch):
    monkeypatch.setattr(intervals, "_WEIGHTS_AT_ONCE", 30)
    rows = []

    def figures(weights):
        rows.append(len(weights))
        return {"drawn": weights.sum(axis=1)}

    assert bootstrap(figures, 10, resamples=7) == {"drawn": (10, 10)}
    assert rows == [3, 3, 1]
    assert bootstrap(figures, 0) == {}
