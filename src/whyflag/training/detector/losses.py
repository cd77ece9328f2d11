"""What a post's labels ask of each kind of network."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from whyflag.training.detector.items import WRITTEN
from whyflag.training.detector.objective import UNKNOWN, Lesson, vote_losses
from whyflag.training.networks.base import Logits, Network, harm_margin, send

GROUP_WEIGHT = 0.2
WORD_WEIGHT = 1.5
# A word that every annotator marked should draw e⁵ times the attention of an unmarked one.
ATTENTION_SHARPNESS = 5


@dataclass(frozen=True)
class MultitaskLosses:
    """Classes by their votes, groups by their shares, and words by their marks."""

    labels: Sequence[str]
    groups: Sequence[str]

    def __call__(self, lesson: Lesson, found: Logits) -> torch.Tensor:
        (logits, piece_logits), classes = found, len(self.labels)
        shares = [
            [UNKNOWN if item.targets is None else item.targets.get(g, 0.0) for g in self.groups]
            for item in lesson.items
        ]
        # A word that any annotator marked counts as evidence; agreement only ranks it.
        wanted = np.where(lesson.marks == 0, 0, 0.75 + 0.25 * lesson.marks)
        return (
            vote_losses(logits[:, :classes], [item.votes for item in lesson.items], self.labels)
            + GROUP_WEIGHT * _known_losses(logits[:, classes:], shares)[0]
            + WORD_WEIGHT * torch.div(*_known_losses(piece_logits, wanted))
        )


@dataclass(frozen=True)
class TaughtLosses:
    """Those losses, blended with the distance to a larger network's scores (distillation)."""

    own: MultitaskLosses
    teacher: Network
    weight: float
    teach_sentences: bool

    def __call__(self, lesson: Lesson, found: Logits) -> torch.Tensor:
        (logits, piece_logits), classes = found, len(self.own.labels)
        if next(self.teacher.parameters()).device != logits.device:
            self.teacher.to(logits.device)
        with torch.no_grad():
            wanted, wanted_pieces = self.teacher.run(lesson.sequences)
        groups = _soft_losses(logits[:, classes:], wanted[:, classes:]).sum(dim=1)
        filled = send(lesson.filled, logits.device)
        words = (_soft_losses(piece_logits, wanted_pieces) * filled).sum(dim=1) / filled.sum(dim=1)
        # The teacher's word scores mean something only in posts that it finds harmful.
        harm = harm_margin(wanted[:, :classes]).sigmoid()
        taught = (
            cross_entropy(logits[:, :classes], wanted[:, :classes].softmax(dim=1), reduction="none")
            + GROUP_WEIGHT * groups
            + WORD_WEIGHT * harm * words
        )
        told = [self.teach_sentences or item.source != WRITTEN for item in lesson.items]
        weights = self.weight * send(told, logits.device)
        return weights * taught + (1 - weights) * self.own(lesson, found)


@dataclass(frozen=True)
class MajorityLosses:
    """The papers' loss: the majority's class, and λ times the attention's distance to the marks."""

    labels: Sequence[str]
    attention_weight: float

    def __call__(self, lesson: Lesson, found: Logits) -> torch.Tensor:
        logits, log_attention = found
        losses = vote_losses(logits, [{item.majority: 1} for item in lesson.items], self.labels)
        if not self.attention_weight:
            return losses
        # A normal post should draw even attention. An unmarked harmful one says nothing.
        odds = np.exp(ATTENTION_SHARPNESS * np.nan_to_num(lesson.marks)) * lesson.filled
        told = np.array([item.marks is not None or item.harm <= 0.5 for item in lesson.items])
        wanted = send(told[:, None] * odds / odds.sum(axis=1, keepdims=True), logits.device)
        return losses - self.attention_weight * (wanted * log_attention).sum(dim=1)


def _soft_losses(logits: torch.Tensor, wanted_logits: torch.Tensor) -> torch.Tensor:
    return binary_cross_entropy_with_logits(logits, wanted_logits.sigmoid(), reduction="none")


def _known_losses(logits: torch.Tensor, shares: ArrayLike) -> tuple[torch.Tensor, torch.Tensor]:
    """Each row's summed loss where the share is known, and the number of those, at least 1."""
    wanted = send(shares, logits.device)
    known = wanted.isfinite()
    losses = binary_cross_entropy_with_logits(logits, wanted.nan_to_num(), reduction="none")
    return (losses * known).sum(dim=1), known.sum(dim=1).clamp(min=1)
