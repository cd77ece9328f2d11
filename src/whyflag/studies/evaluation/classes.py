"""Pairs a system's classes with a corpus's, which often have other names or are fewer."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from whyflag.corpora.examples import LABELS
from whyflag.decision import NORMAL
from whyflag.errors import InputError
from whyflag.metrics.arrays import Floats
from whyflag.metrics.classification import one_hot

HARMFUL = "harmful"

_SYNONYMS = {"hatespeech": "hate", "hateful": "hate", "offensivelanguage": "offensive"}
# As the only harmful class of a corpus or a model, each of these takes in all kinds of abuse.
_BROAD = {"offensive", "toxic", "toxicity", "abusive", "abuse", "hof", HARMFUL}


@dataclass(frozen=True)
class ClassMatch:
    """For each harmful class of either side, the class that it is scored as."""

    system: Mapping[str, str]
    corpus: Mapping[str, str]

    @property
    def classes(self) -> tuple[str, ...]:
        """Those that are scored. The last is `normal`."""
        named = dict.fromkeys([*self.corpus.values(), *self.system.values()])
        return (*(name for name in named if name != NORMAL), NORMAL)

    def scores(self, rows: Floats) -> Floats:
        """The system's probabilities as a column for each of `classes`."""
        harm = 1 - rows[:, -1:]
        summed = rows[:, :-1] @ one_hot(list(self.system.values()), self.classes[:-1])
        # A multi-label model's classes overlap, so their sum may pass the post's whole harm.
        total = np.minimum(summed.sum(axis=1, keepdims=True), harm)
        return np.hstack([np.minimum(summed, harm), 1 - total])

    def describe(self) -> str | None:
        """How the classes were paired, in a sentence; None if each kept its name."""
        parts = []
        for owner, names in (("the system's", self.system), ("the corpus's", self.corpus)):
            for scored in self.classes:
                given = [name for name, to in names.items() if to == scored]
                if given and list(map(_key, given)) != [_key(scored)]:
                    verb = "count" if given[1:] else "counts"
                    parts.append(f"{owner} {_listed(given)} {verb} as {scored!r}")
        if never := [name for name in self.classes[:-1] if name not in self.system.values()]:
            parts.append(f"the system never gives {_listed(never)}")
        if absent := [name for name in self.classes[:-1] if name not in self.corpus.values()]:
            parts.append(f"no post has the label {_listed(absent)}")
        sentence = "; ".join(parts)
        return f"{sentence[0].upper()}{sentence[1:]}." if parts else None


def match_classes(
    system: Iterable[str],
    corpus: Iterable[str],
    *,
    given: Mapping[str, str] | None = None,
    by_name: bool = False,
) -> ClassMatch:
    """Classes of one name are paired, whatever their case. Failing that, harmful is harmful.

    `given` pairs classes by hand. `by_name` is for rules, where a label means only itself.
    """
    ours = [name for name in dict.fromkeys(system) if name != NORMAL]
    theirs = sorted(set(corpus) - {NORMAL}, key=_key)
    by_key = {_key(name): name for name in theirs}
    same = {name: by_key[_key(name)] for name in ours if _key(name) in by_key}
    kept = {name: name for name in theirs}
    if given:
        return ClassMatch(dict.fromkeys(ours, NORMAL) | same | _by_hand(given, ours, theirs), kept)

    if 1 in (len(ours), len(theirs)) and ours and theirs:
        only = theirs[0] if len(theirs) == 1 else same.get(ours[0], ours[0])
        if same and (by_name or _key(only) not in _BROAD):
            # "Hate or not": what is merely offensive is not.
            return ClassMatch(
                {name: same.get(name, NORMAL) for name in ours},
                {name: name if name == only else NORMAL for name in theirs},
            )
        if not (by_name and {*map(_key, ours + theirs)} <= set(LABELS)):
            return ClassMatch(dict.fromkeys(ours, only), dict.fromkeys(theirs, only))
    elif not (by_name and same) and not (ours and theirs and len(same) in map(len, (ours, theirs))):
        return ClassMatch(dict.fromkeys(ours, HARMFUL), dict.fromkeys(theirs, HARMFUL))
    return ClassMatch({name: same.get(name, name) for name in ours}, kept)


def _by_hand(given: Mapping[str, str], ours: list[str], theirs: list[str]) -> dict[str, str]:
    def find(name: str, names: Sequence[str], owner: str) -> str:
        for each in names:
            if _key(each) == _key(name):
                return each
        raise InputError(f"--match: {owner} has no class {name!r}; use {', '.join(names)}")

    return {
        find(name, ours, "the system"): find(to, [*theirs, NORMAL], "the corpus")
        for name, to in given.items()
    }


def _key(name: str) -> str:
    key = re.sub(r"(?<=\w)[ _-]", "", name.casefold())
    return _SYNONYMS.get(key, key)


def _listed(names: Sequence[str]) -> str:
    *others, last = map(repr, names)
    return f"{', '.join(others)} and {last}" if others else last
