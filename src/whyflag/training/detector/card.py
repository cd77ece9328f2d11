"""Writes a model's card, with the figures that it reaches on its validation posts."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from whyflag.metrics.ranking import auroc
from whyflag.models.classifier import Floats
from whyflag.models.folder import Manifest
from whyflag.training.detector.items import Item
from whyflag.training.recipe import Debias, Recipe

_USERS_MODEL = """\
## Data and limits

The model was trained on its maker's own posts, and takes its licence from them and from its base
model. Its lexicon may hold words of those posts. It reads only the languages that it was trained
on, it errs in both directions, and a person should review what it flags.
"""


def write_card(
    manifest: Manifest,
    recipe: Recipe,
    training: Sequence[Item],
    validation: Sequence[Item],
    harm: Floats,
) -> str:
    """`harm` is each validation post's probability of not being normal."""
    schedule, threshold = recipe.schedule, manifest.calibration.threshold
    return "\n".join(
        [
            f"# {manifest.name}\n",
            f"A whyflag {recipe.model} model, trained from `{recipe.base}` "
            f"(epochs: {schedule.epochs}, seed: {schedule.seed}).\n",
            f"- Classes: {', '.join(manifest.labels)}",
            f"- Groups: {', '.join(manifest.groups) or 'none'}",
            f"- Debiasing: {_debiasing(recipe.debias)}",
            f"- Scripts: {', '.join(manifest.scripts)}",
            f"- A post is flagged when `1 - normal` is at least {threshold}.\n",
            "## Validation\n",
            "The int8 model on the posts that its thresholds were chosen on. A post counts as",
            "harmful if most of its votes rule out `normal`.\n",
            _validation_table(training, validation, harm, threshold) + "\n",
            recipe.card.read_text(encoding="utf-8") if recipe.card else _USERS_MODEL,
        ]
    )


def _debiasing(debias: Debias | None) -> str:
    if debias is None:
        return "none"
    strength = "" if debias.method == "remove" else f" with α = {debias.strength}"
    return f"{debias.method}{strength}, on {len(debias.terms)} terms"


def _validation_table(
    training: Sequence[Item], validation: Sequence[Item], harm: Floats, threshold: float
) -> str:
    rows = [
        "| Corpus | Training posts | Validation posts | Harmful flagged | Others flagged | AUROC |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    for source, count in Counter(item.source for item in training).items():
        own = [at for at, item in enumerate(validation) if item.source == source]
        harmful = np.array([validation[at].harm > 0.5 for at in own], dtype=bool)
        cells = [source, f"{count:,}", f"{len(own):,}"]
        for scores in (harm[own][harmful], harm[own][~harmful]):
            cells.append(f"{np.mean(scores >= threshold):.1%}" if len(scores) else "")
        cells.append(f"{auroc(harmful, harm[own]):.3f}" if len(set(harmful)) == 2 else "")
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)
