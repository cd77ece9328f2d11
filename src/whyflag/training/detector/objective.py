"""A batch's loss: what its posts' labels ask of the network, and any penalty on listed terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray

from whyflag.corpora.examples import Votes
from whyflag.models.pieces import Pieces
from whyflag.training.debias import Passes, Penalty
from whyflag.training.detector.items import Item
from whyflag.training.detector.probing import deciding_words
from whyflag.training.networks.base import Logits, Network, harm_margin, send

LONGEST_PROBED_POST = 32  # words; probing takes a pass for each
UNKNOWN = np.nan


@dataclass(frozen=True)
class Batch:
    items: Sequence[Item]
    usual_size: float  # batches differ in size, and every post should weigh the same
    probes: int  # how many unmarked posts to probe for their deciding words


@dataclass(frozen=True)
class Lesson:
    """A batch's posts, as the network reads them."""

    items: Sequence[Item]
    sequences: Sequence[Sequence[int]]
    # For each piece, the share of annotators who marked its word. `UNKNOWN` for padding, and in
    # posts that nobody marked.
    marks: NDArray[np.float32]

    @property
    def filled(self) -> NDArray[np.bool_]:
        """Where a piece stands, and not padding."""
        lengths = np.array([len(sequence) for sequence in self.sequences])
        return np.arange(self.marks.shape[1]) < lengths[:, None]


class PostLosses(Protocol):
    def __call__(self, lesson: Lesson, found: Logits) -> torch.Tensor:
        """A loss for each post."""


@dataclass(frozen=True)
class Objective:
    network: Network
    pieces: Pieces
    classes: int
    post_losses: PostLosses
    penalty: Penalty | None = None

    def __call__(self, batch: Batch, device: torch.device) -> torch.Tensor:
        lesson, posts = self._lesson(batch), [item.words for item in batch.items]
        passes = Passes()
        if self.penalty:
            passes = self.penalty.passes(posts, Random(int(torch.randint(2**62, ()))))
        logits, piece_logits = self.network.run(
            [*lesson.sequences, *passes.sequences], passes.hidden
        )
        count, width = lesson.marks.shape
        losses = self.post_losses(lesson, (logits[:count], piece_logits[:count, :width]))
        total = (losses * send([item.weight for item in batch.items], device)).sum()
        return (total + passes.penalty(harm_margin(logits[:, : self.classes]))) / batch.usual_size

    def _lesson(self, batch: Batch) -> Lesson:
        by_word = [self.pieces.of(item.words) for item in batch.items]
        sequences = [self.pieces.sequence(pieces) for pieces in by_word]
        marks = np.full((len(sequences), max(map(len, sequences))), UNKNOWN, dtype=np.float32)
        first = len(self.pieces.opening)
        for row, word_marks in enumerate(self._marks(batch)):
            if word_marks:
                spread = np.repeat(word_marks, list(map(len, by_word[row])))
                marks[row, : len(sequences[row])] = 0
                marks[row, first : first + len(spread)] = spread
        return Lesson(batch.items, sequences, marks)

    def _marks(self, batch: Batch) -> list[Sequence[float] | None]:
        """The annotators' marks, or for a few posts that have none, the network's own reasons."""
        marks: list[Sequence[float] | None] = [item.marks for item in batch.items]
        rows = [
            row
            for row, item in enumerate(batch.items)
            if item.marks is None and item.harm > 0.5 and len(item.words) <= LONGEST_PROBED_POST
        ][: batch.probes]
        if rows:
            self.network.eval()
            posts = [batch.items[row].words for row in rows]
            found = deciding_words(self.network, self.pieces, posts, classes=self.classes)
            self.network.train()
            for row, words in zip(rows, found, strict=True):
                marks[row] = words
        return marks


def vote_losses(
    logits: torch.Tensor, votes: Sequence[Votes], labels: Sequence[str]
) -> torch.Tensor:
    """Each post's cross-entropy, where a vote is met by any class that it leaves open."""
    kinds = list(dict.fromkeys(vote for post in votes for vote in post))
    closed = send([[label not in vote for label in labels] for vote in kinds], logits.device)
    shares = send([[float(post.get(vote, 0)) for vote in kinds] for post in votes], logits.device)
    left_open = logits.log_softmax(dim=1)[:, None].masked_fill(closed, -torch.inf)
    return -(shares * left_open.logsumexp(dim=2)).sum(dim=1)
