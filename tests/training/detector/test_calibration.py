from types import SimpleNamespace

import numpy as np
import pytest

from whyflag.corpora.examples import HARMLESS, HATE
from whyflag.models.folder import Calibration
from whyflag.training.detector.calibration import calibrate
from whyflag.training.detector.items import Item
from whyflag.training.recipe import Portion


class Overconfident:
    """Its text is a post's true log odds of hate, and it answers with twice those."""

    labels = ("hate", "normal")

    def predict(self, texts):
        harm = sigmoid(2 * np.array(texts, float))
        return [SimpleNamespace(probabilities=[p, 1 - p]) for p in harm]


def sigmoid(odds):
    return 1 / (1 + np.exp(-odds))


RANDOM = np.random.default_rng(0)
ODDS = RANDOM.normal(0, 2, 4000)
HATEFUL = RANDOM.random(len(ODDS)) < sigmoid(ODDS)
ITEMS = [
    Item((), {HATE if hateful else HARMLESS: 1}, source="posts", text=str(odds))
    for odds, hateful in zip(ODDS, HATEFUL, strict=True)
]


def test_the_temperature_undoes_overconfidence():
    found, _ = calibrate(Overconfident(), ITEMS, {})
    assert found.temperature == pytest.approx(2, abs=0.15)
    assert found.normal_bias == pytest.approx(0, abs=0.15)


def test_the_threshold_keeps_a_bound_on_false_alarms():
    found, _ = calibrate(Overconfident(), ITEMS, {"posts": Portion(most_false_alarms=0.1)})
    harm = sigmoid(2 * ODDS / found.temperature - found.normal_bias)
    assert 0.07 < (harm[~HATEFUL] >= found.threshold).mean() <= 0.1


def test_a_few_posts_fit_nothing():
    assert calibrate(Overconfident(), ITEMS[:60], {})[0] == Calibration()
