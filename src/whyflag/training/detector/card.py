"""Writes a model's card, with the figures that it reaches on its validation posts."""

from collections import Counter
from collections.abc import Sequence

from sklearn.metrics import roc_auc_score

from whyflag.detector import Detector
from whyflag.training.detector.items import Item
from whyflag.training.detector.recipe import Recipe

_USERS_MODEL = """\
## Data and limits

The model was trained on its maker's own posts, and takes its licence from them and from its base
model. Its lexicon may hold words of those posts. It reads only the languages that it was trained
on, it errs in both directions, and a person should review what it flags.
"""


def write_card(
    detector: Detector, recipe: Recipe, training: Sequence[Item], validation: Sequence[Item]
) -> str:
    manifest, schedule = detector.model.manifest, recipe.schedule
    return "\n".join(
        [
            f"# {manifest.name}\n",
            f"A whyflag model, trained from `{recipe.base}` "
            f"(epochs: {schedule.epochs}, seed: {schedule.seed}).\n",
            f"- Classes: {', '.join(manifest.labels)}",
            f"- Groups: {', '.join(manifest.groups) or 'none'}",
            f"- Scripts: {', '.join(manifest.scripts)}",
            f"- A post is flagged when `1 - normal` is at least {detector.threshold}.\n",
            "## Validation\n",
            "The int8 model on the posts that its thresholds were chosen on. A post counts as",
            "harmful if most of its votes rule out `normal`.\n",
            validation_table(detector, training, validation) + "\n",
            recipe.card.read_text(encoding="utf-8") if recipe.card else _USERS_MODEL,
        ]
    )


def validation_table(
    detector: Detector, training: Sequence[Item], validation: Sequence[Item]
) -> str:
    rows = [
        "| Corpus | Training posts | Validation posts | Harmful flagged | Others flagged | AUROC |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    for source, count in Counter(item.source for item in training).items():
        items = [item for item in validation if item.source == source]
        decisions = list(detector.check_many(item.text for item in items))
        harmful = [item.harm > 0.5 for item in items]
        cells = [source, f"{count:,}", f"{len(items):,}"]
        for kind in (True, False):
            flags = [
                d.flagged for d, truth in zip(decisions, harmful, strict=True) if truth == kind
            ]
            cells.append(f"{sum(flags) / len(flags):.1%}" if flags else "")
        scores = [-decision.scores["normal"] for decision in decisions]
        cells.append(f"{roc_auc_score(harmful, scores):.3f}" if len(set(harmful)) == 2 else "")
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)
