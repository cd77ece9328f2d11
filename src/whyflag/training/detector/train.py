"""A whole training run, from labelled posts to a model folder."""

import logging
import shutil
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import torch
from tokenizers import Tokenizer

from whyflag.corpora.examples import LABELS, Example
from whyflag.decision import NORMAL
from whyflag.detector import Detector
from whyflag.errors import InputError
from whyflag.models import folder
from whyflag.models.encoder import EncoderClassifier
from whyflag.models.folder import Calibration, Manifest
from whyflag.models.pieces import Pieces
from whyflag.text.lexicon import Lexicon
from whyflag.training.detector.calibration import calibrate
from whyflag.training.detector.card import write_card
from whyflag.training.detector.data import TrainingData, build_lexicon
from whyflag.training.detector.network import DetectorNetwork
from whyflag.training.detector.objective import Objective
from whyflag.training.detector.recipe import Recipe
from whyflag.training.detector.wordlists import WordLists
from whyflag.training.encoder import build_encoder, load_encoder
from whyflag.training.export import export, restore
from whyflag.training.loop import fit

logger = logging.getLogger(__name__)

EXPORT_SAMPLES = 400


def train(
    corpora: Mapping[str, Sequence[Example]],
    recipe: Recipe,
    output: Path,
    *,
    forbidden: Iterable[str] = (),
    overwrite: bool = False,
) -> None:
    """Train on `corpora` and write the model folder `output`, which appears whole or not at all.

    An interrupted run goes on from its checkpoint when it is repeated.
    """
    output = output.resolve()
    _refuse_to_destroy(output, overwrite=overwrite)
    torch.manual_seed(recipe.schedule.seed)
    corpora = _with_validation(corpora)
    examples = [e for corpus in corpora.values() for e in corpus if e.split == "train"]
    lists = WordLists.load(recipe.words) if recipe.words else WordLists()
    labels = _labels(examples)
    groups = {name: group.people[0] for name, group in lists.groups.items()}
    if not groups:
        groups = {name: name for name in sorted({t for e in examples for t in e.targets or ()})}

    texts = (example.text for example in examples)
    if folder.is_model(recipe.base):
        base = folder.find_model(recipe.base)
        old = Manifest.load(base)
        network = DetectorNetwork(
            build_encoder(old.encoder), outputs=len(old.labels) + len(old.groups)
        )
        restore(network, base / folder.WEIGHTS)
        groups = groups | old.groups
        if old.groups and not lists.groups:
            corpora = _with_targets(corpora, Detector.load(base))
        network.take_over([*old.labels, *old.groups], [*labels, *groups])
        tokenizer = Tokenizer.from_file(str(base / folder.TOKENIZER))
        lexicon, scripts = Lexicon.load(base / folder.LEXICON), old.scripts
        lexicon = lexicon.extended(build_lexicon(texts, (), lists))
    else:
        encoder, tokenizer = load_encoder(recipe.base)
        network = DetectorNetwork(encoder, outputs=len(labels) + len(groups))
        ids = tokenizer.get_vocab()
        vocabulary = sorted(ids, key=ids.__getitem__)
        lexicon, scripts = build_lexicon(texts, filter(str.isascii, vocabulary), lists), ()

    data = TrainingData(corpora, recipe, lists, lexicon, forbidden=forbidden)
    logger.info(
        f"training on {len(data.training):,} posts and validating on {len(data.validation):,}; "
        f"classes: {', '.join(labels)}"
    )
    digest = data.digest()
    manifest = Manifest(
        name=recipe.name or f"{output.name} {digest[:8]}",
        labels=labels,
        groups=groups,
        scripts=tuple(dict.fromkeys(scripts + data.scripts())),
        calibration=Calibration(),
        encoder=network.encoder.config.to_diff_dict(),
    )
    pieces = Pieces(tokenizer, manifest.scripts)
    workshop = output.with_name(f"{output.name}.unfinished")
    workshop.mkdir(parents=True, exist_ok=True)  # an unwritable place should fail before training
    fit(
        network,
        lambda epoch: data.batches(epoch, pieces),
        Objective(network, pieces, labels, list(groups)),
        schedule=recipe.schedule,
        checkpoint=workshop / "checkpoint.safetensors",
        fingerprint=digest,
    )

    logger.info("exporting and calibrating")
    draft = workshop / "model"
    draft.mkdir(exist_ok=True)
    samples = Random(0).choices(data.training, k=EXPORT_SAMPLES)
    sequences = (pieces.sequence(pieces.of(item.words[:40])) for item in samples)
    export(network, draft / folder.WEIGHTS, samples=sequences, outputs=["post", "pieces"])
    tokenizer.save(str(draft / folder.TOKENIZER), pretty=False)
    lexicon.save(draft / folder.LEXICON)
    manifest.save(draft)
    calibration = calibrate(EncoderClassifier(draft), data.validation, recipe.corpora)
    replace(manifest, calibration=calibration).save(draft)
    card = write_card(Detector.load(draft), recipe, data.training, data.validation)
    (draft / folder.CARD).write_text(card, encoding="utf-8")

    if output.exists():
        output.rename(workshop / "replaced")
    draft.rename(output)
    shutil.rmtree(workshop)


def _refuse_to_destroy(output: Path, *, overwrite: bool) -> None:
    if not output.exists() or (output.is_dir() and not any(output.iterdir())):
        return
    parts = {folder.MANIFEST, folder.WEIGHTS, folder.TOKENIZER, folder.LEXICON, folder.CARD}
    if not folder.is_model(output) or {path.name for path in output.iterdir()} - parts:
        raise InputError(f"{output} holds more than a model; give a new folder")
    if not overwrite:
        raise InputError(f"{output} already holds a model; give a new folder, or --overwrite")


def _with_validation(corpora: Mapping[str, Sequence[Example]]) -> Mapping[str, Sequence[Example]]:
    """Where no corpus has validation posts, a tenth of the training posts become them."""
    if any(example.split == "val" for corpus in corpora.values() for example in corpus):
        return corpora
    return {
        name: [
            replace(e, split="val")
            if e.split == "train" and zlib.crc32(e.text.encode()) % 10 == 0
            else e
            for e in corpus
        ]
        for name, corpus in corpora.items()
    }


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


def _labels(examples: Iterable[Example]) -> tuple[str, ...]:
    found = {label for example in examples for vote in example.votes for label in vote}
    if NORMAL not in found or len(found) < 2:
        raise InputError(
            f"the training posts have the classes {sorted(found)}; add posts so that there is "
            "a harmless class and at least one other"
        )
    own = [label for label in LABELS[:-1] if label in found]
    return (*own, *sorted(found - set(LABELS)), NORMAL)
