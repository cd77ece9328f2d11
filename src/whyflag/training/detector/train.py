"""Trains a network of any kind, exports it, and calibrates it."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import torch

from whyflag.corpora.examples import Example, labels_of
from whyflag.detector import Detector
from whyflag.metrics.ranking import average_precision
from whyflag.models import folder
from whyflag.models.encoder import EncoderClassifier
from whyflag.models.folder import MULTITASK, Calibration, Manifest
from whyflag.models.pieces import Pieces
from whyflag.training.debias import Penalty
from whyflag.training.detector.calibration import LEAST_POSTS, calibrate
from whyflag.training.detector.card import write_card
from whyflag.training.detector.data import TrainingData, cut_to_size
from whyflag.training.detector.items import Item
from whyflag.training.detector.losses import MajorityLosses, MultitaskLosses, TaughtLosses
from whyflag.training.detector.objective import Objective, PostLosses
from whyflag.training.detector.start import first_network, load_base, load_teacher
from whyflag.training.detector.wordlists import WordLists
from whyflag.training.export import export
from whyflag.training.loop import fit
from whyflag.training.networks.base import Network
from whyflag.training.recipe import Recipe

logger = logging.getLogger(__name__)

EXPORT_SAMPLES = 400
VALIDATION_BATCH = 64


def train_network(
    corpora: Mapping[str, Sequence[Example]],
    recipe: Recipe,
    draft: Path,
    *,
    name: str,
    forbidden: Iterable[str] = (),
) -> float:
    """Fill the empty folder `draft`, with a checkpoint beside it. Gives the seconds of an epoch."""
    torch.manual_seed(recipe.schedule.seed)
    examples = [e for corpus in corpora.values() for e in corpus if e.split == "train"]
    labels = labels_of(examples)
    lists = WordLists.load(recipe.words) if recipe.words else WordLists()
    base = load_base(recipe.base, [example.text for example in examples], lists)
    old = base.manifest
    groups = _groups(examples, lists) | (old.groups if old else {})
    if recipe.model != MULTITASK:
        groups = {}
    elif old and old.groups and not lists.groups:
        corpora = _with_targets(corpora, Detector.load(recipe.base, shipped_rules=False))

    data = TrainingData(corpora, recipe, lists, base.lexicon, forbidden=forbidden)
    logger.info(
        f"training on {len(data.training):,} posts and validating on {len(data.validation):,}; "
        f"classes: {', '.join(labels)}"
    )
    outputs = [*labels, *groups]
    words = {word for item in data.training for word in item.parts}
    network, tokenizer = first_network(base, recipe, outputs, words)
    digest = data.digest()
    manifest = Manifest(
        name=recipe.name or f"{name} {digest[:8]}",
        labels=labels,
        groups=groups,
        scripts=tuple(dict.fromkeys((old.scripts if old else ()) + data.scripts())),
        calibration=Calibration(),
        encoder=network.shape,
        network=recipe.model,
        removed_terms=data.removed_terms,
    )
    pieces = Pieces(tokenizer, manifest.scripts)
    penalty = Penalty.of(recipe.debias, data.terms, pieces, [item.words for item in data.training])
    # The papers keep their best epoch. A handful of validation posts would choose by chance.
    selects = recipe.model != MULTITASK and len(data.validation) >= 2 * LEAST_POSTS
    seconds = fit(
        network,
        lambda epoch: data.batches(epoch, pieces),
        Objective(network, pieces, len(labels), _losses(recipe, manifest, pieces), penalty),
        schedule=recipe.schedule,
        checkpoint=draft.with_suffix(".safetensors"),
        fingerprint=digest,
        validate=partial(_ranking, network, pieces, labels, data.validation) if selects else None,
    )

    logger.info("exporting and calibrating")
    samples = Random(0).choices(data.training, k=EXPORT_SAMPLES)
    sequences = (pieces.sequence(pieces.of(item.words[:40])) for item in samples)
    export(network, draft / folder.WEIGHTS, samples=sequences, outputs=["post", "pieces"])
    tokenizer.save(str(draft / folder.TOKENIZER), pretty=False)
    base.lexicon.save(draft / folder.LEXICON)
    manifest.save(draft)
    exported = EncoderClassifier(draft, threads=torch.get_num_threads())
    calibration, harm = calibrate(exported, data.validation, recipe.corpora)
    manifest = replace(manifest, calibration=calibration)
    manifest.save(draft)
    card = write_card(manifest, recipe, data.training, data.validation, harm)
    (draft / folder.CARD).write_text(card, encoding="utf-8")
    return seconds


def _groups(examples: Iterable[Example], lists: WordLists) -> dict[str, str]:
    listed = {name: group.people[0] for name, group in lists.groups.items()}
    return listed or {name: name for name in sorted({t for e in examples for t in e.targets or ()})}


def _with_targets(
    corpora: Mapping[str, Sequence[Example]], base: Detector
) -> Mapping[str, Sequence[Example]]:
    """Posts without targets take the base model's, or its group scores would drift into noise."""
    return {
        name: [
            replace(e, targets=dict.fromkeys(found.targets, 1.0)) if e.targets is None else e
            for e, found in zip(corpus, base.check_many([e.text for e in corpus]), strict=True)
        ]
        for name, corpus in corpora.items()
    }


def _losses(recipe: Recipe, manifest: Manifest, pieces: Pieces) -> PostLosses:
    if recipe.model != MULTITASK:
        return MajorityLosses(manifest.labels, recipe.attention_weight)
    own = MultitaskLosses(manifest.labels, list(manifest.groups))
    if recipe.teacher is None:
        return own
    teacher = load_teacher(recipe.teacher, [*own.labels, *own.groups], pieces.tokenizer)
    return TaughtLosses(own, teacher, recipe.teacher_weight, recipe.teach_sentences)


def _ranking(
    network: Network, pieces: Pieces, labels: Sequence[str], items: Sequence[Item]
) -> float:
    """The mean average precision of the harmful classes, which needs no threshold."""
    items = [
        item for _, item in sorted((cut_to_size(i, pieces) for i in items), key=lambda p: p[0])
    ]
    sequences = [pieces.sequence(pieces.of(item.words)) for item in items]
    starts = range(0, len(items), VALIDATION_BATCH)
    logits = torch.cat([network.run(sequences[at : at + VALIDATION_BATCH])[0] for at in starts])
    scores = logits.softmax(dim=1).cpu().numpy()
    by_class = (
        average_precision([label in item.majority for item in items], scores[:, at])
        for at, label in enumerate(labels[:-1])
    )
    return float(np.mean(list(by_class)))
