"""The encoder classifier: one pass gives the classes, the targeted groups and a score per word."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from whyflag.errors import ModelError
from whyflag.models.classifier import Floats, OwnMethod, WordScores, softmax
from whyflag.models.folder import LEXICON, MULTITASK, TOKENIZER, WEIGHTS, Manifest
from whyflag.models.pieces import Pieces, windows
from whyflag.models.runtime import Outputs, Runtime
from whyflag.text.lexicon import Lexicon
from whyflag.text.post import Span
from whyflag.text.reading import Kind, Reader, Word
from whyflag.text.terms import Terms

Ints = NDArray[np.int64]

# Each window of a long post is another chance of a false alarm, so their odds are divided by the
# number of windows. The division stops here, so that padding cannot bury plain abuse.
MOST_WINDOWS_DISCOUNTED = 8

OWN_METHODS: dict[str, tuple[OwnMethod, ...]] = {
    MULTITASK: ("model", "attention"),
    "encoder": ("attention",),
    "birnn-attention": ("attention",),
}


@dataclass(frozen=True, slots=True)
class Prediction:
    """One post's scores. Those of words and groups say why it is harmful, if it is."""

    words: list[Word]
    probabilities: Floats
    unreadable: bool
    _windows: list[slice]
    _window_harm: Floats
    _outputs: Sequence[Outputs]
    _piece_counts: list[int]
    _first_piece: int

    def word_scores(self) -> Floats:
        """From 0 to 1 for each of `words`; 0 for punctuation."""
        return self._by_word(
            lambda logits, starts, counts: _sigmoid(np.add.reduceat(logits, starts) / counts)
        )

    def attention(self) -> Floats:
        """Each word's share of the attention that its window pays to words."""
        return self._by_word(lambda logits, starts, _: np.add.reduceat(softmax(logits), starts))

    def _by_word(self, pool: Callable[[Floats, Ints, Ints], Floats]) -> Floats:
        """`pool` takes a window's piece logits, with each word's first piece and piece count."""
        scores = np.zeros(len(self.words))
        for window, weight, outputs in zip(
            self._windows, self._weights(), self._outputs, strict=True
        ):
            counts = np.array(self._piece_counts[window])
            logits = outputs[1][self._first_piece : self._first_piece + counts.sum()]
            pooled = pool(logits.astype(float), counts.cumsum() - counts, counts)
            scores[window] = np.maximum(scores[window], weight * pooled)
        scores[[word.kind is Kind.MARK for word in self.words]] = 0
        return scores

    def group_scores(self) -> Floats:
        """From 0 to 1 for each of the manifest's groups."""
        logits = np.array(
            [outputs[0][len(self.probabilities) :] for outputs in self._outputs], float
        )
        scores: Floats = (self._weights()[:, None] * _sigmoid(logits)).max(axis=0)
        return scores

    def _weights(self) -> Floats:
        """How much each window counts: the harmless ones of a long post give no evidence."""
        weights: Floats = self._window_harm / self._window_harm.max(initial=1e-300)
        return weights


class EncoderClassifier:
    def __init__(self, folder: Path, *, threads: int | None = None) -> None:
        self.folder = folder
        self.manifest = Manifest.load(folder)
        try:
            self.lexicon = Lexicon.load(folder / LEXICON)
            tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        except Exception as error:  # tokenizers raises nothing narrower
            raise ModelError(f"{folder} is damaged ({error}); copy the model again") from error
        self.reader = Reader(self.lexicon)
        self.pieces = Pieces(tokenizer, self.manifest.scripts)
        self._removed = self.manifest.removed_terms and Terms(self.manifest.removed_terms)
        self._runtime = Runtime(folder / WEIGHTS, threads=threads)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.manifest.labels

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def threshold(self) -> float:
        return self.manifest.calibration.threshold

    @property
    def own_methods(self) -> tuple[OwnMethod, ...]:
        return OWN_METHODS.get(self.manifest.network, ())

    def own_scores(
        self, texts: Sequence[str], labels: Sequence[str], method: OwnMethod
    ) -> list[WordScores]:
        """A network weighs a word alike for every harmful class."""
        found = []
        for prediction, label in zip(self.predict(texts), labels, strict=True):
            spans = [Span(word.start, word.end) for word in prediction.words]
            if method == "attention":
                found.append(WordScores(spans, prediction.attention()))
            else:
                sign = -1 if label == self.labels[-1] else 1
                found.append(WordScores(spans, sign * prediction.word_scores()))
        return found

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        rows = [prediction.probabilities for prediction in self.predict(texts)]
        return np.array(rows).reshape(len(texts), len(self.labels))

    def predict(self, texts: Sequence[str]) -> list[Prediction]:
        posts, sequences, bounds = [], [], [0]
        for text in texts:
            words = self.reader.read(text)
            if self._removed:
                words = list(compress(words, self._removed.outside([w.plain for w in words])))
            plain = [word.plain for word in words]
            pieces = self.pieces.of(plain)
            stretches = (
                windows(plain, pieces) if any(w.kind is not Kind.MARK for w in words) else []
            )
            sequences += [self.pieces.sequence(pieces[window]) for window in stretches]
            posts.append((text, words, stretches, list(map(len, pieces))))
            bounds.append(len(sequences))
        outputs = self._runtime.run(sequences)
        by_window = self._calibrated(outputs, [len(stretches) for _, _, stretches, _ in posts])
        harm = by_window[:, :-1].sum(axis=1)
        return [
            Prediction(
                words,
                _combine(by_window[first:last]),
                not text.isascii() and self._is_unreadable(words),
                stretches,
                harm[first:last],
                outputs[first:last],
                piece_counts,
                len(self.pieces.opening),
            )
            for (text, words, stretches, piece_counts), (first, last) in zip(
                posts, pairwise(bounds), strict=True
            )
        ]

    def _calibrated(self, outputs: Sequence[Outputs], window_counts: list[int]) -> Floats:
        """Each window's class probabilities."""
        calibration, classes = self.manifest.calibration, len(self.labels)
        logits = np.array([scores[:classes] for scores, _ in outputs], float).reshape(-1, classes)
        logits /= calibration.temperature
        siblings = [count for count in window_counts for _ in range(count)]
        logits[:, -1] += calibration.normal_bias + np.log(
            np.minimum(siblings, MOST_WINDOWS_DISCOUNTED)
        )
        return softmax(logits)

    def _is_unreadable(self, words: list[Word]) -> bool:
        letters = "".join(word.plain for word in words if word.kind is Kind.WORD)
        if letters.isascii() and "Latin" in self.manifest.scripts:
            return False
        return 2 * self.pieces.unreadable_letters(letters) > sum(map(str.isalpha, letters))


def _combine(by_window: Floats) -> Floats:
    """A post is as grave as its gravest window; one with no words is normal."""
    if len(by_window) == 1:
        only: Floats = by_window[0]
        return only
    at_least_this_grave = by_window[:, :-1].cumsum(axis=1).max(axis=0, initial=0)
    combined: Floats = np.diff(at_least_this_grave, prepend=0, append=1).clip(min=0)
    return combined


def _sigmoid(logits: Floats) -> Floats:
    scores: Floats = 1 / (1 + np.exp(-logits))
    return scores
