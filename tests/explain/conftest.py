import numpy as np
import pytest


class Toy:
    """A classifier whose probability of hate is a known function of a text's words."""

    labels = ("hate", "normal")

    def __init__(self, probability):
        self._probability = probability
        self.batches = []

    @property
    def seen(self):
        return [text for batch in self.batches for text in batch]

    def predict_proba(self, texts):
        self.batches.append(list(texts))
        hate = np.array([self._probability(text.split()) for text in texts], dtype=float)
        return np.column_stack([hate, 1 - hate])

    @classmethod
    def of_margin(cls, margin):
        return cls(lambda words: 1 / (1 + np.exp(-margin(words))))


@pytest.fixture
def toy():
    return Toy


@pytest.fixture
def tangled():
    """No straight fit explains this one."""

    def margin(words):
        pair = "bad" in words and "them" in words
        return 3 * pair - 2 * ("not" in words) + sum(len(w) % 3 - 1 for w in words) / 4 - 1

    return Toy.of_margin(margin)
