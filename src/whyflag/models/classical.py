"""Logistic regression and a random forest on a bag of words, run with numpy alone."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whyflag.models.classifier import Floats, OwnMethod, WordScores, clear_blanks, softmax
from whyflag.models.features import Features, Ints
from whyflag.models.folder import ARRAYS, MANIFEST, StoredModel, reading

Arrays = Mapping[str, NDArray[Any]]
LEAF = -1


class ClassicalModel(StoredModel, ABC):
    own_methods: tuple[OwnMethod, ...] = ("model",)

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        manifest = self._manifest
        with reading(folder / MANIFEST):
            self.scripts = frozenset(manifest["scripts"])
            self.features = Features.load(folder, manifest["removed_terms"])
        with reading(folder / ARRAYS), (folder / ARRAYS).open("rb") as file:
            self._take(np.load(file, allow_pickle=False))

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        if not len(texts):
            return np.zeros((0, len(self.labels)))
        rows = self._probabilities([self.features.present(text) for text in texts])
        return clear_blanks(rows, texts)

    def own_scores(
        self, texts: Sequence[str], labels: Sequence[str], method: OwnMethod
    ) -> list[WordScores]:
        """A word has the summed weight of its pieces, at each place where it stands."""
        found = []
        for text, label in zip(texts, labels, strict=True):
            weights = self._weights_for(self.labels.index(label), self.features.present(text))
            words = self.features.by_word(text)
            scores = [sum(weights.get(c, 0.0) for c in columns) for columns in words.values()]
            found.append(WordScores(list(words), np.array(scores, float)))
        return found

    @abstractmethod
    def _take(self, arrays: Arrays) -> None:
        """Raises `ValueError` unless the arrays fit the classes, the features and each other."""

    @abstractmethod
    def _probabilities(self, posts: Sequence[list[int]]) -> Floats: ...

    @abstractmethod
    def _weights_for(self, label: int, present: list[int]) -> Mapping[int, float]:
        """How much each feature of one post speaks for a class."""


class BagOfWords(ClassicalModel):
    kind = "bag-of-words"

    def _take(self, arrays: Arrays) -> None:
        self.weights: Floats = arrays["weights"]  # a row for each feature, a column for each class
        self._bias: Floats = arrays["bias"].reshape(len(self.labels))
        if self.weights.shape != (len(self.features.vocabulary), len(self.labels)):
            raise ValueError("the weights do not fit the vocabulary")

    def _probabilities(self, posts: Sequence[list[int]]) -> Floats:
        owners = np.repeat(np.arange(len(posts)), list(map(len, posts)))
        weights = self.weights[[column for present in posts for column in present]]
        sums = [np.bincount(owners, of_class, len(posts)) for of_class in weights.T]
        return softmax(np.column_stack(sums) + self._bias)

    def _weights_for(self, label: int, present: list[int]) -> Mapping[int, float]:
        """What a feature adds to the log odds of a harmful class against `normal`."""
        against_normal = self.weights[present, :-1] - self.weights[present, -1:]
        is_normal = label == len(self.labels) - 1
        weights = -against_normal.mean(axis=1) if is_normal else against_normal[:, label]
        return dict(zip(present, weights.tolist(), strict=True))


class RandomForest(ClassicalModel):
    """The nodes of all trees stand in one row, each before its child for "the feature is absent".

    A post lacks nearly every feature, so its way down a tree is long runs of neighbouring nodes.
    Each run is skipped with one search, and a tree of depth 1,000 takes a handful of steps.
    """

    kind = "random-forest"

    def _take(self, arrays: Arrays) -> None:
        self._roots: Ints = arrays["roots"].astype(np.intp)
        self._asks: Ints = arrays["features"].astype(np.intp)
        self._shares: Floats = arrays["shares"]  # of each class at each node
        nodes, leaves = np.arange(len(self._asks)), self._asks == LEAF
        self._if_present: Ints = np.where(leaves, nodes, arrays["if_present"])
        onward = self._if_present[~leaves]
        features = len(self.features.vocabulary)
        if not (
            self._shares.shape == (len(nodes), len(self.labels))
            and leaves[-1]
            and len(self._roots)
            and np.isin(self._roots, nodes).all()
            and self._asks.max() < features
            and ((nodes[~leaves] < onward) & (onward < len(nodes))).all()
        ):
            raise ValueError("the nodes make no trees")
        self._run_ends: Ints = nodes[leaves][leaves.cumsum() - leaves]
        order = np.argsort(self._asks, kind="stable").astype(np.int32)
        self._askers = np.split(order, np.searchsorted(self._asks[order], range(features)))[1:]
        self._last = np.array([len(nodes) - 1], np.int32)  # so that every search finds a node

    def _stops(self, present: list[int]) -> Iterator[Ints]:
        """In every tree, the next node whose feature the post has; in the end, its leaves."""
        turns = np.concatenate([*(self._askers[column] for column in present), self._last])
        turns.sort()
        at = self._roots
        while True:
            stops = np.minimum(
                turns[turns.searchsorted(at.astype(turns.dtype))], self._run_ends[at]
            )
            yield stops
            at = self._if_present[stops]
            if (at == stops).all():
                return

    def _probabilities(self, posts: Sequence[list[int]]) -> Floats:
        leaves = (list(self._stops(present))[-1] for present in posts)
        return np.array([self._shares[each].sum(axis=0) / len(self._roots) for each in leaves])

    def _weights_for(self, label: int, present: list[int]) -> Mapping[int, float]:
        """How far the class's share rises, over all trees, at the nodes that find a feature."""
        stops = np.concatenate(list(self._stops(present)))
        stops = stops[self._asks[stops] != LEAF]
        rises = self._shares[self._if_present[stops], label] - self._shares[stops, label]
        sums = np.bincount(np.searchsorted(present, self._asks[stops]), rises, len(present))
        return dict(zip(present, (sums / len(self._roots)).tolist(), strict=True))
