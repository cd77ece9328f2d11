"""A recipe: every setting of a training run, as a TOML file gives them."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from whyflag.corpora.public.catalogue import CORPORA
from whyflag.errors import InputError
from whyflag.models.folder import DEFAULT, MULTITASK
from whyflag.training.schedule import Schedule

WITH_ATTENTION = ("encoder", "birnn-attention")
ON_WORD_VECTORS = ("cnn-gru", "birnn", "birnn-attention")
CLASSICAL = ("bag-of-words", "random-forest")
KINDS = (MULTITASK, "encoder", *ON_WORD_VECTORS, *CLASSICAL)
DEBIAS_METHODS = ("soc", "occlusion", "remove")
# The λ that did best on HateXplain's validation posts.
SUPERVISED_ATTENTION = {"encoder": 1.0, "birnn-attention": 1.0}


@dataclass(frozen=True, kw_only=True)
class Portion:
    """How a corpus enters each epoch."""

    share: float = 1.0
    harmless_share: float = 1.0
    weight: float = 1.0  # of each post in the loss
    agreement: float = 1.0  # how many annotators a harmful label stands for; the rest say normal
    most_false_alarms: float = 1.0  # the threshold may flag this share of its harmless posts
    add_trait: float = 0.0  # the share of its harmless posts that also come with a group named
    broad_hate: bool = False  # its "hate" also takes in abuse of no protected group


@dataclass(frozen=True, kw_only=True)
class Augmentation:
    """The share of eligible posts that each epoch changes in each way; see `augment.py`."""

    swap_group: float = 0.0
    swap_term: float = 0.0
    misspell: float = 0.0
    drop_marks: float = 0.0
    add_name: float = 0.0
    add_context: float = 0.0
    delete_evidence: float = 0.3
    keep_evidence: float = 0.15
    firm_evidence: bool = False


@dataclass(frozen=True, kw_only=True)
class Debias:
    """How to keep a model from leaning on `terms`; see `debias.py`."""

    method: str
    terms: tuple[str, ...]
    strength: float = 0.01  # α, on the paper's scale
    samples: int = 1  # redrawn contexts for each occurrence
    window: int = 5  # words redrawn on each side
    extra_work: float = 0.6  # the penalty's passes may add this share to an epoch's

    def __post_init__(self) -> None:
        if self.method not in DEBIAS_METHODS:
            raise InputError(
                f"--debias is {self.method!r}; choose from: {', '.join(DEBIAS_METHODS)}"
            )
        if not 0 <= self.strength < math.inf:
            raise InputError(f"--alpha is {self.strength}; give a number from 0 up, such as 0.1")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    name: str | None = None
    model: str = MULTITASK  # one of `KINDS`
    base: str = DEFAULT  # `default`, a model folder or a Hugging Face encoder
    layers: tuple[int, ...] = ()  # the base's layers to keep, if not all
    teacher: str | None = None  # a multitask model folder, whose scores are learned too
    teacher_weight: float = 0.6
    teach_sentences: bool = True  # or leave the grammars' sentences to their own labels
    vectors: Path | None = None  # in GloVe's format; without it they come from `base`
    attention_weight: float = 0.0  # λ
    class_weights: Mapping[str, float] | None = None  # by default the papers' kinds are balanced
    per_class: bool = False
    debias: Debias | None = None
    corpora: dict[str, Portion] = field(default_factory=dict)
    skip_measuring_texts: bool = False  # never train on a text of HateCheck and its like
    words: Path | None = None
    sentences: tuple[Path, ...] = ()  # grammars, which share their parts
    sentences_per_epoch: int = 0
    card: Path | None = None  # prose for the model card: data, credit, licences and limits
    batch_tokens: int = 400
    probes_per_batch: int = 4
    schedule: Schedule = field(default_factory=Schedule)
    augmentation: Augmentation = field(default_factory=Augmentation)

    def __post_init__(self) -> None:
        if self.model not in KINDS:
            raise InputError(f"--kind is {self.model!r}; choose from: {', '.join(KINDS)}")
        if not 0 <= self.attention_weight < math.inf:
            raise InputError(f"--lambda is {self.attention_weight}; give a number from 0 up")
        penalised = self.debias and self.debias.method != "remove"
        for given, option, kinds in (
            (self.attention_weight, "--lambda", WITH_ATTENTION),
            (self.vectors, "--vectors", ON_WORD_VECTORS),
            (penalised, "a penalty", [kind for kind in KINDS if kind not in CLASSICAL]),
            (self.teacher, "a teacher", [MULTITASK]),
        ):
            if given and self.model not in kinds:
                raise InputError(
                    f"a {self.model} model cannot take {option}; give --kind {' or '.join(kinds)}"
                )

    @classmethod
    def for_model(cls, model: str = MULTITASK, *, posts: int) -> Self:
        """The settings for a corpus that comes without a recipe: the smaller, the more epochs."""
        epochs = min(max(3, 3000 // posts), 15)
        batch_tokens = 400 if posts < 5000 else 1000
        if model == MULTITASK:
            return cls(batch_tokens=batch_tokens, schedule=Schedule(epochs=epochs))
        schedule = Schedule(epochs=epochs)
        if model in ON_WORD_VECTORS:
            # These start from nothing but the vectors, so a small file takes many more passes.
            epochs = min(max(5, 10_000 // posts), 60)
            schedule = Schedule(epochs=epochs, learning_rate=1e-3, weight_decay=0)
        return cls(
            model=model,
            batch_tokens=batch_tokens,
            probes_per_batch=0,
            schedule=schedule,
            augmentation=Augmentation(delete_evidence=0, keep_evidence=0),
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            for key in settings.keys() & {"words", "card"}:
                settings[key] = path.parent / settings[key]
            grammars = settings.get("sentences", ())
            grammars = [grammars] if isinstance(grammars, str) else grammars
            settings["sentences"] = tuple(path.parent / name for name in grammars)
            settings["corpora"] = {n: Portion(**p) for n, p in settings.get("corpora", {}).items()}
            settings["schedule"] = Schedule(**settings.get("schedule", {}))
            settings["layers"] = tuple(settings.get("layers", ()))
            if debias := settings.get("debias"):
                settings["debias"] = Debias(**debias | {"terms": tuple(debias["terms"])})
            settings["augmentation"] = Augmentation(**settings.get("augmentation", {}))
            recipe = cls(**settings)
        except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
            raise InputError(f"{path} is no recipe: {error}") from error
        if not recipe.corpora or recipe.corpora.keys() - CORPORA.keys():
            raise InputError(f"{path}: [corpora] must name some of {', '.join(CORPORA)}")
        if recipe.sentences and not recipe.words:
            raise InputError(f"{path}: `sentences` needs `words`, which holds the groups")
        return recipe
