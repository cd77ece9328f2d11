"""Chooses a model's temperature, bias and thresholds on validation posts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch

from whyflag.metrics.classification import scores_of_counts
from whyflag.models.classifier import Floats
from whyflag.models.encoder import EncoderClassifier
from whyflag.models.folder import Calibration
from whyflag.models.word_choice import choose_words
from whyflag.training.detector.items import Item
from whyflag.training.detector.objective import vote_losses
from whyflag.training.recipe import Portion

# With fewer posts of a kind than this, a fitted value is worse than the plain one.
LEAST_POSTS = 50
MOST_WORDS_MARKED = 0.97  # of those that people mark, with room for other posts to differ
THRESHOLDS = np.arange(10, 81) / 100


def calibrate(
    model: EncoderClassifier, items: Sequence[Item], portions: Mapping[str, Portion]
) -> tuple[Calibration, Floats]:
    """The calibration, and each item's probability of harm under it.

    `model` must be uncalibrated. Every corpus among `items` weighs the same.
    """
    predictions = model.predict([item.text for item in items])
    probabilities = np.array([p.probabilities for p in predictions]).reshape(-1, len(model.labels))
    harmful = np.array([item.harm > 0.5 for item in items], dtype=bool)
    if min(harmful.sum(), (~harmful).sum()) < LEAST_POSTS:
        return Calibration(), 1 - probabilities[:, -1]
    sizes = Counter(item.source for item in items)
    weights = np.array([1 / sizes[item.source] / len(sizes) for item in items])
    logits = np.log(probabilities.clip(min=1e-12))

    temperature, bias = _fit_scaling(logits, items, weights, model.labels)
    scaled = _scaled(torch.tensor(logits), torch.tensor(temperature), torch.tensor(bias))
    probabilities = scaled.softmax(dim=1).numpy()
    harm = 1 - probabilities[:, -1]
    flags = harm >= THRESHOLDS[:, None]
    if len(model.labels) > 2 and all(len(item.majority) == 1 for item in items):
        # Every post has one class of several, so each class counts alike.
        gold = np.array([model.labels.index(min(item.majority)) for item in items])
        found = np.where(flags, probabilities[:, :-1].argmax(axis=1), len(model.labels) - 1)
        f1 = np.mean([_f1(found == c, gold == c, weights) for c in np.unique(gold)], axis=0)
    else:
        f1 = _f1(flags, harmful, weights)
    for source, portion in portions.items():
        harmless = harm[~harmful & [item.source == source for item in items]]
        false_alarms = (harmless >= THRESHOLDS[:, None]).sum(axis=1)
        f1[false_alarms > portion.most_false_alarms * len(harmless)] = 0
    threshold = _best(f1)
    calibration = Calibration(temperature=temperature, normal_bias=bias, threshold=threshold)

    marked = [
        (prediction.word_scores().tolist(), np.array(item.marks) > 0)
        for item, prediction, flagged in zip(items, predictions, harm >= threshold, strict=True)
        if item.marks and flagged
    ]
    if len(marked) < LEAST_POSTS or "model" not in model.own_methods:
        return calibration, harm
    return replace(calibration, evidence_threshold=_evidence_threshold(marked)), harm


def _evidence_threshold(marked: Sequence[tuple[list[float], np.ndarray]]) -> float:
    """The one that agrees best with people's marks, while marking fewer words than they do."""
    agreement, surplus = np.zeros(len(THRESHOLDS)), np.zeros(len(THRESHOLDS))
    for scores, marks in marked:
        chosen = np.array([choose_words(scores, least) for least in THRESHOLDS.tolist()])
        agreement += _f1(chosen, marks)
        surplus += chosen.sum(axis=1) - MOST_WORDS_MARKED * marks.sum()
    return _best(np.where(surplus <= max(0, surplus.min()), agreement, 0))


def _fit_scaling(
    logits: Floats, items: Sequence[Item], weights: Floats, labels: Sequence[str]
) -> tuple[float, float]:
    """The temperature and the bias towards `normal` that make the votes likeliest."""
    log_temperature = torch.zeros(1, dtype=torch.float64, requires_grad=True)
    bias = torch.zeros(1, dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([log_temperature, bias], line_search_fn="strong_wolfe")
    votes = [item.votes for item in items]

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        scaled = _scaled(torch.tensor(logits), log_temperature.exp(), bias)
        # The prior keeps both finite when the validation posts are all classed rightly.
        prior = (log_temperature.square().sum() + bias.square().sum()) / len(items)
        value = vote_losses(scaled, votes, labels) @ torch.tensor(weights) + prior
        value.backward()
        return value

    optimizer.step(loss)
    return round(log_temperature.exp().item(), 4), round(bias.item(), 4)


def _scaled(logits: torch.Tensor, temperature: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    return torch.cat([logits[:, :-1] / temperature, logits[:, -1:] / temperature + bias], dim=1)


def _f1(found: np.ndarray, wanted: np.ndarray, weights: Floats | float = 1.0) -> Floats:
    """For each row of `found`."""
    counts = ((each * weights).sum(axis=-1) for each in (found & wanted, found, wanted))
    return scores_of_counts(*counts).f1


def _best(scores: Floats) -> float:
    """The threshold with the best score; of equals, the nearest to a half."""
    return float(max(zip(scores, -abs(THRESHOLDS - 0.5), THRESHOLDS, strict=True))[2])
