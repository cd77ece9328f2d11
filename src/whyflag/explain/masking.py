"""The engine that all masking methods share: it builds altered texts and has them scored.

A method is written for one post, as a `Job`: a generator that yields texts and is sent their
probabilities. The engine advances many jobs together, so that their texts share batches.
"""

from collections import OrderedDict
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from itertools import islice, pairwise
from threading import Lock
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from whyflag.errors import InputError
from whyflag.models.classifier import Classifier, Floats, checked_probabilities, harmless_class
from whyflag.text.post import Span

Result = TypeVar("Result")
Job = Generator[Iterable[str], Floats, Result]
Masks = NDArray[np.bool_]  # a row for each altered text; true where the word is kept
Scale = Literal["probability", "margin"]

BATCH_SIZE = 512
CHARACTERS_PER_BATCH = 40_000
# These bound the memory: texts that wait to be sorted, scores that are remembered, and open jobs.
WAITING_CHARACTERS = 2_000_000
REMEMBERED_TEXTS = 250_000
JOBS_TOGETHER = 64
# A probability of 0 would make a margin infinite.
LEAST_PROBABILITY = 1e-15


class MaskedText:
    """A text whose words can be deleted, or swapped for `mask`. All else stays as written."""

    def __init__(self, text: str, words: Sequence[Span], *, mask: str = "") -> None:
        self.text = text
        self.words = [text[start:end] for start, end in words]
        edges = [0, *(edge for span in words for edge in span), len(text)]
        self._gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        self._kept = [word + gap for word, gap in zip(self.words, self._gaps[1:], strict=True)]
        self._masked = [
            mask + after if mask else _closed_gap(before if at else before or " ", after)
            for at, (before, after) in enumerate(pairwise(self._gaps))
        ]

    def __len__(self) -> int:
        return len(self.words)

    def keeping(self, masks: Masks) -> Iterator[str]:
        """A text for each row of `masks`."""
        choices = np.array([self._masked, self._kept], dtype=object)
        rows = np.where(masks, choices[1], choices[0]).tolist()
        for whole, parts in zip(np.ravel(masks.all(axis=1)).tolist(), rows, strict=True):
            yield self.text if whole else (self._gaps[0] + "".join(parts)).strip()

    def without(self, phrase: slice, *, swaps: Mapping[int, str] | None = None) -> str:
        """The text with `phrase` masked, and other words swapped by their places."""
        parts = self._swapped(swaps or {})
        parts[phrase] = self._masked[phrase]
        return (self._gaps[0] + "".join(parts)).strip()

    def swapping(self, swaps: Mapping[int, str]) -> str:
        return self._gaps[0] + "".join(self._swapped(swaps))

    def _swapped(self, swaps: Mapping[int, str]) -> list[str]:
        parts = self._kept.copy()
        for at, word in swaps.items():
            # An emoji may touch its neighbours, and a word in its place must not.
            before = " " if at and not self._gaps[at] else ""
            after = self._gaps[at + 1] or (" " if at + 1 < len(parts) else "")
            parts[at] = before + word + after
        return parts


def _closed_gap(before: str, after: str) -> str:
    """What follows a deleted word: no second space, yet enough to keep its neighbours apart."""
    return after.removeprefix(" ") if before[-1:].isspace() else after or " "


def on_scale(probabilities: Floats, column: int, scale: Scale) -> Floats:
    """A class's probability, or its logit margin over all the other classes together."""
    own: Floats = probabilities[:, column]
    if scale == "probability":
        return own
    # Near 1, the others' sum keeps digits that 1 - p has lost. A multi-label model has no such sum.
    others = np.delete(probabilities, column, axis=1).sum(axis=1)
    others = np.where(abs(own + others - 1) < 1e-6, others, 1 - own)
    margins: Floats = np.log(own.clip(LEAST_PROBABILITY)) - np.log(others.clip(LEAST_PROBABILITY))
    return margins


def fingerprint(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


class MaskingEngine:
    """A `Classifier` that scores each text once, in batches of like length.

    It remembers fingerprints and no texts, and is safe to share between threads and explainers.
    """

    def __init__(self, classifier: Classifier, *, batch_size: int = BATCH_SIZE) -> None:
        if batch_size < 1:
            raise InputError(f"the batch size is {batch_size}; give 1 or more")
        self.classifier = classifier
        self.labels = tuple(classifier.labels)
        self.harmless = harmless_class(self.labels)
        self.passes = 0  # how many texts the classifier has been given
        self._batch_size = batch_size
        self._known: OrderedDict[bytes, bytes] = OrderedDict()
        self._lock = Lock()

    def column(self, label: str) -> int:
        if label not in self.labels:
            raise InputError(f"the model has no label {label!r}; use {', '.join(self.labels)}")
        return self.labels.index(label)

    def predicted_labels(self, texts: Sequence[str]) -> list[str]:
        """By the classifier's own threshold if it has one, else the likeliest."""
        probabilities = self.predict_proba(texts)
        threshold = getattr(self.classifier, "threshold", None)
        if threshold is not None:
            harmless = probabilities[:, self.column(self.harmless)]
            harmless[:] = np.where(1 - harmless >= threshold, -1, 2)
        return [self.labels[column] for column in probabilities.argmax(axis=1)]

    def predict_proba(self, texts: Iterable[str]) -> Floats:
        keys: list[bytes] = []
        rows: dict[bytes, bytes] = {}
        waiting: dict[bytes, str] = {}
        size = 0
        for text in texts:
            keys.append(key := fingerprint(text))
            if key in rows or key in waiting:
                continue
            if known := self._known.get(key):
                rows[key] = known
                continue
            waiting[key] = text
            size += len(text)
            if size > WAITING_CHARACTERS:
                rows.update(self._score(waiting))
                waiting, size = {}, 0
        rows.update(self._score(waiting))
        self._remember(rows)
        joined = bytearray().join(map(rows.__getitem__, keys))
        return np.frombuffer(joined, np.float64).reshape(len(keys), len(self.labels))

    def run(self, jobs: Iterable[Job[Result]]) -> list[Result]:
        """Each job's result, in order."""
        results: list[Result] = []
        remaining = iter(jobs)
        while group := list(islice(remaining, JOBS_TOGETHER)):
            results += self._run_together(group)
        return results

    def _run_together(self, jobs: list[Job[Result]]) -> list[Result]:
        results: dict[int, Result] = {}
        replies: Mapping[int, Floats | None] = dict.fromkeys(range(len(jobs)))
        ends: dict[int, int] = {}

        def asked() -> Iterator[str]:
            count = 0
            for at, reply in replies.items():
                try:
                    texts = next(jobs[at]) if reply is None else jobs[at].send(reply)
                except StopIteration as finished:
                    results[at] = finished.value
                    continue
                for text in texts:
                    count += 1
                    yield text
                ends[at] = count

        while replies:
            ends.clear()
            probabilities = self.predict_proba(asked())
            replies = dict(zip(ends, np.split(probabilities, list(ends.values())), strict=False))
        return [results[at] for at in range(len(jobs))]

    def _score(self, waiting: Mapping[bytes, str]) -> Iterator[tuple[bytes, bytes]]:
        for batch in self._batches(waiting):
            rows = checked_probabilities(self.classifier, [waiting[key] for key in batch])
            with self._lock:
                self.passes += len(batch)
            yield from zip(batch, (row.tobytes() for row in rows), strict=True)

    def _batches(self, waiting: Mapping[bytes, str]) -> Iterator[list[bytes]]:
        batch: list[bytes] = []
        size = 0
        for key in sorted(waiting, key=lambda key: len(waiting[key])):
            batch.append(key)
            size += len(waiting[key])
            if len(batch) == self._batch_size or size >= CHARACTERS_PER_BATCH:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _remember(self, rows: Mapping[bytes, bytes]) -> None:
        with self._lock:
            for key, row in rows.items():
                self._known[key] = row
                self._known.move_to_end(key)
                if len(self._known) > REMEMBERED_TEXTS:
                    self._known.popitem(last=False)
