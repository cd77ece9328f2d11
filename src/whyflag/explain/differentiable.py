"""Trained networks and Hugging Face classifiers, as functions that torch can differentiate."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import get_ident
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import torch
from numpy.polynomial.legendre import leggauss

from whyflag.errors import ModelError
from whyflag.explain.masking import LEAST_PROBABILITY
from whyflag.models.classifier import Classifier, Floats, WordScores
from whyflag.models.encoder import EncoderClassifier
from whyflag.models.group import GroupClassifier
from whyflag.models.hub import HubClassifier
from whyflag.models.pieces import windows
from whyflag.text.post import Span
from whyflag.text.reading import Kind
from whyflag.training.networks import restore_network
from whyflag.training.networks.base import Network

PIECES_PER_BATCH = 1024

_RESTORED: WeakKeyDictionary[EncoderClassifier, Network] = WeakKeyDictionary()


class Window(NamedTuple):
    """A network's input, and the characters of each piece. A special token has none."""

    ids: Sequence[int]
    spans: Sequence[Span | None]


class Differentiable(ABC):
    labels: tuple[str, ...]
    embeddings: torch.nn.Module
    padding: int
    pieces_per_batch = PIECES_PER_BATCH

    @abstractmethod
    def windows(self, text: str) -> list[Window]: ...

    @abstractmethod
    def probabilities(self, ids: torch.Tensor) -> torch.Tensor:
        """A row in the order of `labels` for each row of pieces."""

    def margins(self, ids: torch.Tensor, label: str) -> torch.Tensor:
        # A class that only a rule has is explained as the network's gravest.
        own = self.probabilities(ids)[:, self.labels.index(label) if label in self.labels else 0]
        return own.logit(LEAST_PROBABILITY)

    def baseline(self, window: Window) -> list[int]:
        return [self.padding if span else piece for piece, span in zip(*window, strict=True)]

    def integrate(self, text: str, label: str, steps: int) -> WordScores:
        """A score for each piece of the most harmful window, by Gauss-Legendre quadrature."""
        if not (found := self.windows(text)):
            return WordScores([], np.zeros(0))
        with torch.no_grad():
            window = found[0] if len(found) == 1 else min(found, key=self._harmlessness)
            ids = torch.tensor([window.ids])
            start = self.embeddings(torch.tensor([self.baseline(window)]))
            line = self.embeddings(ids) - start
        nodes, weights = (torch.tensor(part, dtype=line.dtype) for part in leggauss(steps))
        total = torch.zeros_like(line[0])
        for batch in torch.arange(steps).split(max(1, self.pieces_per_batch // ids.shape[1])):
            points = start + line * (nodes[batch, None, None] + 1) / 2
            slopes = self._slopes(points.requires_grad_(), ids.expand(len(batch), -1), label)
            total += (slopes * weights[batch, None, None] / 2).sum(dim=0)
        scores: Floats = (total * line[0]).sum(dim=1).double().numpy()
        in_text = [span is not None for span in window.spans]
        return WordScores([span for span in window.spans if span], scores[in_text])

    def _harmlessness(self, window: Window) -> float:
        return float(self.probabilities(torch.tensor([window.ids]))[0, -1])

    def _slopes(self, points: torch.Tensor, ids: torch.Tensor, label: str) -> torch.Tensor:
        with torch.enable_grad(), _giving(self.embeddings, points):
            margins = self.margins(ids, label)
            (slopes,) = torch.autograd.grad(margins.sum(), points, allow_unused=True)
        if slopes is None:
            raise ModelError("this network does not read its input embeddings; use shapley")
        return slopes


@contextmanager
def _giving(embeddings: torch.nn.Module, vectors: torch.Tensor) -> Iterator[None]:
    """Make the layer give `vectors`, in this thread only: others may be using the network."""
    thread = get_ident()
    # A copy, since some networks add their positions in place.
    with embeddings.register_forward_hook(
        lambda *_: vectors.clone() if get_ident() == thread else None
    ):
        yield


class _Trained(Differentiable):
    """The int8 weights are made floats again, so its scores are close to the model's, not equal."""

    def __init__(self, model: EncoderClassifier | GroupClassifier) -> None:
        self._model = encoder = model.network if isinstance(model, GroupClassifier) else model
        if encoder not in _RESTORED:
            _RESTORED[encoder] = restore_network(encoder.folder)
        self._network = _RESTORED[encoder]
        self.labels, self.embeddings = model.labels, self._network.input_embeddings
        self.padding = self._network.padding
        self._group = None
        if isinstance(model, GroupClassifier):
            self._group = len(encoder.labels) + model.head

    def windows(self, text: str) -> list[Window]:
        words = self._model.predict([text])[0].words
        if all(word.kind is Kind.MARK for word in words):
            return []
        cutter, plain = self._model.pieces, [word.plain for word in words]
        pieces, found = cutter.of(plain), []
        for part in windows(plain, pieces):
            ids = cutter.sequence(pieces[part])
            spans: list[Span | None] = [None] * len(cutter.opening)
            for word, its_pieces in zip(words[part], pieces[part], strict=True):
                spans += [Span(word.start, word.end)] * len(its_pieces)
            found.append(Window(ids, spans + [None] * (len(ids) - len(spans))))
        return found

    def probabilities(self, ids: torch.Tensor) -> torch.Tensor:
        logits = self._network(ids, torch.ones_like(ids, dtype=torch.bool))[0].double()
        if self._group is not None:
            return torch.stack([logits[:, self._group], -logits[:, self._group]], dim=1).sigmoid()
        calibration = self._model.manifest.calibration
        classes: torch.Tensor = logits[:, : len(self.labels)] / calibration.temperature
        classes[:, -1] += calibration.normal_bias
        return classes.softmax(dim=1)


class _FromHub(Differentiable):
    def __init__(self, model: HubClassifier) -> None:
        self._model = model
        self.labels, self.embeddings = model.labels, model.network.get_input_embeddings()
        padding = model.network.config.pad_token_id
        self.padding = (model.tokenizer.unk_token_id or 0) if padding is None else padding
        if padding is None:
            self.pieces_per_batch = 1  # without padding, GPT-2 and its kin take no batches

    def windows(self, text: str) -> list[Window]:
        return [
            Window(ids, [None if place == (0, 0) else Span(*place) for place in offsets])
            for ids, offsets in self._model.windows(text)
        ]

    def probabilities(self, ids: torch.Tensor) -> torch.Tensor:
        logits = self._model.network(input_ids=ids, attention_mask=torch.ones_like(ids)).logits
        return self._model.probabilities(logits.double())


def differentiable(model: Classifier) -> Differentiable | None:
    if isinstance(model, EncoderClassifier | GroupClassifier):
        return _Trained(model)
    return _FromHub(model) if isinstance(model, HubClassifier) else None
