"""A recipe's word lists: abuse, names, and the ways to name each group."""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self


@dataclass(frozen=True)
class Group:
    people: Sequence[str]
    adjectives: Sequence[str]
    slurs: Sequence[str] = ()
    cues: Sequence[str] = ()


@dataclass(frozen=True)
class WordLists:
    profane: frozenset[str] = frozenset()
    insults: frozenset[str] = frozenset()
    slurs: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()
    persons: frozenset[str] = frozenset()
    traits: Sequence[str] = ()  # names of `alike` lists
    readings: dict[str, str] = field(default_factory=dict)
    groups: dict[str, Group] = field(default_factory=dict)
    alike: dict[str, Sequence[str]] = field(default_factory=dict)  # terms that fit the same places

    @classmethod
    def load(cls, path: Path) -> Self:
        lists = tomllib.loads(path.read_text(encoding="utf-8"))
        return cls(
            profane=frozenset(lists["profane"].split()),
            insults=frozenset(lists["insults"].split()),
            slurs=frozenset(lists["slurs"].split()),
            names=frozenset(lists["names"].split()),
            persons=frozenset(lists.get("persons", "").split()),
            traits=lists.get("traits", ()),
            readings=lists["readings"],
            groups={name: Group(**terms) for name, terms in lists["groups"].items()},
            alike=lists.get("alike", {}),
        )

    @cached_property
    def abusive(self) -> frozenset[str]:
        return self.profane | self.insults | self.slurs

    @cached_property
    def group_of(self) -> dict[str, str]:
        """The group that each single word points to."""
        return {
            term.lower(): name
            for name, group in self.groups.items()
            for term in (
                *group.people,
                *group.adjectives,
                *group.cues,
                *group.slurs,
                *map(plural, group.slurs),
            )
        }

    @cached_property
    def alike_to(self) -> dict[str, Sequence[str]]:
        return {term: terms for terms in self.alike.values() for term in terms}

    def groups_named(self, words: Iterable[str]) -> set[str]:
        return {self.group_of[word] for word in words if word in self.group_of}


def plural(noun: str) -> str:
    return f"{noun[:-1]}ies" if noun.endswith("y") and not noun.endswith("ey") else f"{noun}s"
