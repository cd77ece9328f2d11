"""A recipe: every setting of a training run, as a TOML file gives them."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from whyflag.corpora.public.catalogue import CORPORA
from whyflag.errors import InputError
from whyflag.models.folder import DEFAULT
from whyflag.training.loop import Schedule


@dataclass(frozen=True, kw_only=True)
class Portion:
    """How a corpus enters each epoch."""

    share: float = 1.0
    harmless_share: float = 1.0
    weight: float = 1.0  # of each post in the loss
    agreement: float = 1.0  # how many annotators a harmful label stands for; the rest say normal
    most_false_alarms: float = 1.0  # the threshold may flag this share of its harmless posts
    broad_hate: bool = False  # its "hate" also takes in abuse of no protected group


@dataclass(frozen=True, kw_only=True)
class Augmentation:
    """The share of eligible posts that each epoch changes in each way; see `augment.py`."""

    swap_group: float = 0.0
    misspell: float = 0.0
    drop_marks: float = 0.0
    add_name: float = 0.0
    add_context: float = 0.0
    delete_evidence: float = 0.3
    keep_evidence: float = 0.15


@dataclass(frozen=True, kw_only=True)
class Recipe:
    name: str | None = None
    base: str = DEFAULT  # `default`, a model folder or a Hugging Face encoder
    corpora: dict[str, Portion] = field(default_factory=dict)
    skip_measuring_texts: bool = False  # never train on a text of HateCheck and its like
    words: Path | None = None
    sentences: Path | None = None
    sentences_per_epoch: int = 0
    card: Path | None = None  # prose for the model card: data, credit, licences and limits
    batch_tokens: int = 400
    probes_per_batch: int = 4
    schedule: Schedule = field(default_factory=Schedule)
    augmentation: Augmentation = field(default_factory=Augmentation)

    @classmethod
    def for_posts(cls, count: int) -> Self:
        """The settings for a corpus that comes without a recipe: the smaller, the more epochs."""
        return cls(schedule=Schedule(epochs=min(max(3, 3000 // count), 15)))

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            for key in settings.keys() & {"words", "sentences", "card"}:
                settings[key] = path.parent / settings[key]
            settings["corpora"] = {n: Portion(**p) for n, p in settings.get("corpora", {}).items()}
            settings["schedule"] = Schedule(**settings.get("schedule", {}))
            settings["augmentation"] = Augmentation(**settings.get("augmentation", {}))
            recipe = cls(**settings)
        except (OSError, ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{path} is no recipe: {error}") from error
        if not recipe.corpora or recipe.corpora.keys() - CORPORA.keys():
            raise InputError(f"{path}: [corpora] must name some of {', '.join(CORPORA)}")
        if recipe.sentences and not recipe.words:
            raise InputError(f"{path}: `sentences` needs `words`, which holds the groups")
        return recipe
