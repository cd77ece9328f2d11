"""Grows a subgraph into a rule: with alternatives, a companion word, and exceptions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from whyflag.rules.index import Ints, Mask
from whyflag.rules.learning.greedy import Stakes, pick
from whyflag.rules.learning.occurrences import Floats, Occurrences
from whyflag.rules.learning.settings import Settings
from whyflag.rules.learning.subgraphs import OPEN, WORD_COLUMNS, Subgraphs
from whyflag.rules.learning.words import Rationale
from whyflag.rules.pattern import Pattern
from whyflag.rules.rule import Rule

# How many of the best subgraphs, and of the broadest words, are tried with conditions.
_SEEDS = 3


@dataclass(frozen=True)
class Draft:
    """A rule as subgraphs: one of `main`, one of `companions` if any, none of `exceptions`."""

    main: tuple[int, ...]
    companions: tuple[int, ...] = ()
    exceptions: tuple[int, ...] = ()

    @property
    def parts(self) -> list[int]:
        return [*self.main, *self.companions, *self.exceptions]


class Drafter:
    """Drafts rules for the `positive` posts. With `rationales`, they match words people mark."""

    def __init__(
        self,
        subgraphs: Subgraphs,
        positive: Mask,
        settings: Settings,
        rationales: Sequence[Rationale] | None = None,
    ) -> None:
        self._subgraphs, self._settings = subgraphs, settings
        words, size, found = subgraphs.words, subgraphs.size, subgraphs.found
        allowed = subgraphs.writable & (size <= settings.nodes)
        allowed &= subgraphs.count(words.among(settings.banned)) == 0
        spelt_out = subgraphs.count(words.usable) == size
        allowed &= spelt_out | settings.wildcards
        self._lemmas_only = subgraphs.count(words.is_form) == 0
        excepting = allowed & spelt_out & (size <= 2) & self._lemmas_only
        self._exceptions = found.where(
            (excepting & (subgraphs.count(words.content) > 0))[found.items]
        )
        if rationales is not None:
            marked = words.marked(rationales, positive)
            allowed &= subgraphs.count(words.content & ~marked) == 0
        telling = words.content & ~words.among(settings.neutral)
        enough_alone = telling & ~words.among(settings.ambiguous)
        allowed &= (subgraphs.count(enough_alone) > 0) | (subgraphs.count(telling) > 1)
        self._seeds = found.where(allowed[found.items]).frequent(positive, settings.support)

    def forbid(self, subgraphs: Mask) -> None:
        """Start no draft from these."""
        self._seeds = self._seeds.where(~subgraphs[self._seeds.items])

    def best(self, stakes: Stakes) -> Draft | None:
        """The draft that gains most, of those grown from the most promising subgraphs."""
        items, right, total = stakes.tally(self._seeds)
        enough = right >= self._settings.support
        items, right, total = items[enough], right[enough], total[enough]
        size = self._subgraphs.size[items]
        gains = stakes.gain(right, total) - stakes.node_cost * size
        seeds = items[_top(gains)].tolist()
        if self._settings.exceptions or self._settings.companions:
            # Too broad as it stands, such a word may still do well with a condition.
            seeds += items[_top(right**2 / total * (size == 1))].tolist()
        # A word that pays alone gets its own rule. As a companion it would carry any seed.
        modest = np.zeros(len(self._subgraphs.parts), np.bool_)
        modest[items[(gains <= 0) & (size == 1)]] = True
        companions = self._seeds.where((modest & self._lemmas_only)[self._seeds.items])
        drafts = [d for seed in dict.fromkeys(seeds) for d in self._grown(seed, stakes, companions)]
        best = max(drafts, key=lambda draft: self._gain(draft, stakes), default=None)
        return best if best and self._gain(best, stakes) > 0 else None

    def best_f1(self, stakes: Stakes) -> float:
        """The F1 of the best single subgraph: a floor for what a set can reach."""
        _, right, total = stakes.tally(self._seeds)
        positives = stakes.weights[stakes.positive].sum()
        return float((2 * right / np.maximum(total + positives, 1)).max(initial=0))

    def widened(self, draft: Draft, stakes: Stakes) -> Draft:
        """With alternatives for one word, if the draft has no conditions that they would share."""
        if draft.companions or draft.exceptions or self._settings.alternatives == 1:
            return draft
        posts = self.posts(draft)
        rest = stakes.within(~posts)
        # Much weaker words wait for a rule of their own, where they can have conditions.
        least = (stakes.bar + np.divide(*stakes.weigh(posts))) / 2
        options = []
        for column in WORD_COLUMNS:
            if self._subgraphs.parts[draft.main[0], column] != OPEN:
                siblings = self._subgraphs.siblings(draft.main[0], column)
                found = self._seeds.where(siblings[self._seeds.items])
                items, right, total = rest.tally(found)
                siblings[items[right < least * total]] = False
                more, caught = pick(
                    found.where(siblings[found.items]),
                    rest,
                    most=self._settings.alternatives - 1,
                    support=self._settings.support,
                )
                options.append((rest.gain_of(caught), Draft((*draft.main, *more))))
        return max(options, key=lambda pair: pair[0])[1]

    def posts(self, draft: Draft) -> Mask:
        """The posts on which the draft's rule fires."""
        posts = self._any(draft.main) & ~self._any(draft.exceptions)
        return posts & self._any(draft.companions) if draft.companions else posts

    def rule(self, draft: Draft, *, name: str, label: str, description: str) -> Rule:
        pattern, size = self._subgraphs.pattern, self._subgraphs.size
        match = [pattern(draft.main)]
        if draft.companions:
            match.append(Pattern("d", pattern(draft.companions).label))
        words = [each for each in draft.exceptions if size[each] == 1]
        unless = [pattern(words)] if words else []
        unless += [pattern([each]) for each in draft.exceptions if size[each] > 1]
        nodes = [node for each in match for node in each.nodes]
        # A wildcard's word explains nothing.
        named = tuple(node.variable for node in nodes if node.tests)
        return Rule(
            name=name,
            label=label,
            description=description,
            match=tuple(match),
            unless=tuple(unless),
            evidence="all" if len(named) == len(nodes) else named,
        )

    def _grown(self, seed: int, stakes: Stakes, companions: Occurrences) -> Iterator[Draft]:
        settings, plain = self._settings, Draft((seed,))
        yield plain
        # A condition splits posts that are near the bar already, where luck counts for most.
        inside = replace(stakes, caution=2 * stakes.caution).within(self.posts(plain))
        choose = partial(pick, most=settings.alternatives, support=settings.support)
        if settings.companions and (words := choose(companions, inside)[0]):
            yield replace(plain, companions=tuple(words))
        if settings.exceptions and (found := choose(self._exceptions, inside.reversed())[0]):
            yield replace(plain, exceptions=tuple(found))

    def _gain(self, draft: Draft, stakes: Stakes) -> float:
        nodes = int(self._subgraphs.size[draft.parts].sum())
        return stakes.gain_of(self.posts(draft)) - stakes.node_cost * nodes

    def _any(self, subgraphs: tuple[int, ...]) -> Mask:
        posts = np.zeros(len(self._subgraphs.index), np.bool_)
        for subgraph in subgraphs:
            posts[self._subgraphs.found.posts_of(subgraph)] = True
        return posts


def _top(values: Floats) -> Ints:
    """The places of the highest values above 0. Of equals the first, the smaller subgraph, wins."""
    places = np.flatnonzero(values > 0)
    return places[np.argsort(-values[places], kind="stable")[:_SEEDS]]
