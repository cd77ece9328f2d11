"""Finds which rules of the attacked groups fire, reading and parsing each post at most once."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from whyflag.errors import InputError
from whyflag.judging.sieve import Sieve
from whyflag.rules.files import load_rules
from whyflag.rules.finder import RuleFinder
from whyflag.rules.parsing import CasedRule
from whyflag.text.post import Post


class GroupRules:
    def __init__(self, files: Mapping[str, Path], *, threads: int | None = None) -> None:
        self._threads = threads
        self._rules: list[CasedRule] = []
        self._places: dict[str, range] = {}
        for group, file in files.items():
            loaded, first = load_rules(file), len(self._rules)
            self._rules += [CasedRule(rule, loaded.case_sensitive) for rule in loaded.rules]
            self._places[group] = range(first, len(self._rules))
        self._sieve = Sieve(self._rules)

    def firing(self, posts: Sequence[Post], groups: Sequence[Collection[str]]) -> list[list[str]]:
        """For each post, the names of its groups' rules that fire."""
        names: list[list[str]] = [[] for _ in posts]
        doubtful = defaultdict(list)
        for at, passed in enumerate(self._sieve.passed([post.text for post in posts])):
            places = (place for group in sorted(groups[at]) for place in self._places[group])
            possible = tuple(place for place in places if self._sieve.may_fire(place, passed))
            if all(self._sieve.must_fire(place, passed) for place in possible):
                names[at] = [self._rules[place].rule.name for place in possible]
            else:
                doubtful[possible].append(at)
        for possible, some in doubtful.items():
            rules = [self._rules[place] for place in possible]
            finder = RuleFinder(rules, unmask=False, threads=self._threads)
            found = finder.find([posts[at] for at in some], contested=[False] * len(some))
            for at, findings in zip(some, found, strict=True):
                # The verdict is the model's, so the matcher's limit costs only the citation.
                if not isinstance(findings, InputError):
                    names[at] = [hit.rule.name for hit in findings.flags]
        return names
