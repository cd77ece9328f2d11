"""Tells from a post's words which rules may fire, and which surely do, without the matcher."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from whyflag.rules.index import GraphIndex
from whyflag.rules.parsing import CasedRule
from whyflag.rules.pattern import Label, operands
from whyflag.syntax.graph import Graph, Node
from whyflag.syntax.lemmas import possible_lemmas
from whyflag.syntax.words import split_words

REMEMBERED_WORDS = 50_000
LONGEST_REMEMBERED = 64


class Passed(NamedTuple):
    """Sets of tests, a bit for each."""

    maybe: int = 0  # passed by some lemma that a word could get
    surely: int = 0  # passed whichever lemma it gets


_NONE = Passed()


class Sieve:
    """Each distinct word is tested once, against all rules together. Safe to share."""

    def __init__(self, rules: Sequence[CasedRule]) -> None:
        self._tests: dict[tuple[str, Label, bool], int] = {}
        self._needs = [self._bits(cased) for cased in rules]
        self._one_word = [
            needs.bit_count() == len(list(rule.patterns)) == 1
            and not (rule.needs_parse or rule.unless)
            and rule.action == "flag"
            for (rule, _), needs in zip(rules, self._needs, strict=True)
        ]
        self._known: dict[str, Passed] = {}

    def passed(self, texts: Sequence[str]) -> Iterator[Passed]:
        posts = [{text[start:end] for start, end in split_words(text)} for text in texts]
        known = self._known
        found = {word: known.get(word) for word in set().union(*posts)}
        new = self._test([word for word, passed in found.items() if passed is None])
        known.update((w, passed) for w, passed in new.items() if len(w) <= LONGEST_REMEMBERED)
        if len(known) > REMEMBERED_WORDS:
            known.clear()
        telling = {w: passed for w, passed in (found | new).items() if passed and passed.maybe}
        for words in posts:
            maybe = surely = 0
            for word in words & telling.keys():
                maybe, surely = maybe | telling[word].maybe, surely | telling[word].surely
            yield Passed(maybe, surely)

    def may_fire(self, place: int, passed: Passed) -> bool:
        return not self._needs[place] & ~passed.maybe

    def must_fire(self, place: int, passed: Passed) -> bool:
        return self._one_word[place] and not self._needs[place] & ~passed.surely

    def _bits(self, cased: CasedRule) -> int:
        nodes = (
            n for each in cased.rule.match for pattern in operands(each) for n in pattern.nodes
        )
        tests = {
            (*test, cased.case_sensitive) for n in nodes for test in n.tests if test[0] != "pos"
        }
        return sum(self._tests.setdefault(test, 1 << len(self._tests)) for test in tests)

    def _test(self, words: Collection[str]) -> dict[str, Passed]:
        found = dict.fromkeys(words, _NONE)
        if not words:
            return found
        nodes = [Node(lemma, form=word) for word in words for lemma in possible_lemmas(word)]
        index = GraphIndex([Graph(tuple(nodes))])
        for (field, label, case_sensitive), bit in self._tests.items():
            if not index.column(field).accepted(label, case_sensitive):
                continue
            fits = index.column(field).test(label, case_sensitive, slice(1, None))
            forms = [nodes[at].form for at in np.flatnonzero(fits).tolist()]
            for word, count in Counter(forms).items():
                sure = count == len(possible_lemmas(word))
                found[word] = Passed(found[word].maybe | bit, found[word].surely | bit * sure)
        return found
