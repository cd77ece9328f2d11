"""The settings that build a parser, read from a TOML file."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from whyflag.errors import InputError
from whyflag.training.schedule import Schedule


@dataclass(frozen=True, kw_only=True)
class Styles:
    """The share of training passages rewritten in each way. The first four exclude each other."""

    lower_cased: float = 0.1
    upper_cased: float = 0.02
    unpunctuated: float = 0.05
    lower_cased_and_unpunctuated: float = 0.22
    informal: float = 0.15
    social: float = 0.08


@dataclass(frozen=True, kw_only=True)
class Recipe:
    name: str
    version: str
    encoder: str
    train: str
    dev: str
    slang: list[str] = field(default_factory=list)
    credit: str = ""
    vocabulary_size: int = 23_500
    window: int = 128
    pieces_per_batch: int = 800
    masked_words: float = 0.08
    dropout: float = 0.2
    schedule: Schedule = field(default_factory=Schedule)
    styles: Styles = field(default_factory=Styles)


def read_recipe(path: Path) -> Recipe:
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8"))
        schedule = Schedule(**settings.pop("schedule", {}))
        styles = Styles(**settings.pop("styles", {}))
        return Recipe(**settings, schedule=schedule, styles=styles)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None
    except (TypeError, ValueError) as error:
        raise InputError(f"{path}: {error}; compare it with recipes/parser.toml") from None
