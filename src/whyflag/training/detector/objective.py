"""The training loss: classes by their votes, groups by their shares, and words by their marks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from whyflag.corpora.examples import Votes
from whyflag.models.pieces import Pieces
from whyflag.training.detector.items import Item
from whyflag.training.detector.network import DetectorNetwork
from whyflag.training.detector.probing import deciding_words

GROUP_WEIGHT = 0.2
WORD_WEIGHT = 1.5
LONGEST_PROBED_POST = 32  # words; probing takes a pass for each
UNKNOWN = math.nan


@dataclass(frozen=True)
class Batch:
    items: Sequence[Item]
    usual_size: float  # batches differ in size, and every post should weigh the same
    probes: int  # how many unmarked posts to probe for their deciding words


@dataclass(frozen=True)
class Objective:
    network: DetectorNetwork
    pieces: Pieces
    labels: Sequence[str]
    groups: Sequence[str]

    def __call__(self, batch: Batch, device: torch.device) -> torch.Tensor:
        items, classes = batch.items, len(self.labels)
        marks = self._marks(batch)
        by_word = [self.pieces.of(item.words) for item in items]
        logits, piece_logits = self.network.run([self.pieces.sequence(p) for p in by_word])

        losses = vote_losses(logits[:, :classes], [item.votes for item in items], self.labels)

        shares = [
            [UNKNOWN if item.targets is None else item.targets.get(g, 0.0) for g in self.groups]
            for item in items
        ]
        losses += GROUP_WEIGHT * _known_losses(logits[:, classes:], torch.tensor(shares)).sum(dim=1)

        wanted = torch.full(piece_logits.shape, UNKNOWN)
        for row, (row_marks, pieces) in enumerate(zip(marks, by_word, strict=True)):
            if row_marks:
                # A word that any annotator marked counts as evidence; agreement only ranks it.
                scores = [(0.75 + 0.25 * mark if mark else 0.0,) for mark in row_marks]
                spread = [
                    s for score, p in zip(scores, pieces, strict=True) for s in score * len(p)
                ]
                first = len(self.pieces.opening)
                wanted[row, : len(self.pieces.sequence(pieces))] = 0
                wanted[row, first : first + len(spread)] = torch.tensor(spread)
        known = wanted.isfinite().sum(dim=1).clamp(min=1).to(device)
        losses += WORD_WEIGHT * _known_losses(piece_logits, wanted).sum(dim=1) / known
        weights = torch.tensor([item.weight for item in items], device=device)
        return (losses * weights).sum() / batch.usual_size

    def _marks(self, batch: Batch) -> list[Sequence[float] | None]:
        """The annotators' marks, or for a few posts that have none, the network's own reasons."""
        marks: list[Sequence[float] | None] = [item.marks for item in batch.items]
        unmarked = [
            (row, item)
            for row, item in enumerate(batch.items)
            if item.marks is None and item.harm > 0.5 and len(item.words) <= LONGEST_PROBED_POST
        ]
        for row, item in unmarked[: batch.probes]:
            self.network.eval()
            marks[row] = deciding_words(
                self.network, self.pieces, item.words, classes=len(self.labels)
            )
            self.network.train()
        return marks


def vote_losses(
    logits: torch.Tensor, votes: Sequence[Votes], labels: Sequence[str]
) -> torch.Tensor:
    """Each post's cross-entropy, where a vote is met by any class that it leaves open."""
    kinds = list(dict.fromkeys(vote for post in votes for vote in post))
    closed = torch.tensor([[label not in vote for label in labels] for vote in kinds])
    shares = torch.tensor([[float(post.get(vote, 0)) for vote in kinds] for post in votes])
    left_open = logits.log_softmax(dim=1)[:, None].masked_fill(closed.to(logits.device), -torch.inf)
    return -(shares.to(logits.device) * left_open.logsumexp(dim=2)).sum(dim=1)


def _known_losses(logits: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    wanted = wanted.to(logits.device)
    losses = binary_cross_entropy_with_logits(logits, wanted.nan_to_num(), reduction="none")
    return losses * wanted.isfinite()
