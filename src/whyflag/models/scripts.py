"""Tells whether a post is mostly in a script that a model cannot read."""

from collections import Counter
from collections.abc import Collection, Iterable

from whyflag.models.classifier import Model
from whyflag.models.encoder import EncoderClassifier
from whyflag.text.letters import script_of


def scripts_of(model: Model) -> Collection[str] | None:
    """None for a model that does not say."""
    if isinstance(model, EncoderClassifier):
        return model.manifest.scripts
    return getattr(model, "scripts", None)


def is_unreadable(text: str, model: Model) -> bool:
    if text.isascii() or (scripts := scripts_of(model)) is None:
        return False
    readable = [script_of(char) in scripts for char in text if char.isalpha()]
    return 2 * sum(readable) < len(readable)


def main_scripts(texts: Iterable[str], *, least_share: float) -> tuple[str, ...]:
    """The scripts that have at least this share of the letters, the commonest first."""
    letters: Counter[str] = Counter()
    for char, count in Counter("".join(texts)).items():
        if char.isalpha():
            letters[script_of(char)] += count
    least = least_share * letters.total()
    return tuple(script for script, count in letters.most_common() if count >= least)
