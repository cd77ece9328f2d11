"""Warns of the parts of a rule file that the embedded English parser will not match."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from whyflag.rules.index import Column
from whyflag.rules.pattern import Label, Pattern
from whyflag.rules.rule import Rule, RuleSet
from whyflag.syntax.folder import EMBEDDED, Manifest
from whyflag.syntax.graph import ROOT_LABEL, Graph
from whyflag.syntax.inputs import GraphParser
from whyflag.syntax.lemmas import WORD_CLASSES, Lemmatiser
from whyflag.syntax.tree import ParsedPost
from whyflag.syntax.words import split_words
from whyflag.text.post import Post

logger = logging.getLogger(__name__)

# The lemmatiser answers for any class, but these words are all but never given another.
_ONLY_CLASS = {
    **dict.fromkeys(("me", "him", "us", "them"), "PRON"),
    **dict.fromkeys(("am", "is", "are", "was", "were", "been", "has", "had", "does", "did"), "AUX"),
}


class LintingParser:
    """Warns when it first has text to parse, since supplied graphs have words of their own."""

    def __init__(self, parser: GraphParser, files: Mapping[Path, RuleSet]) -> None:
        self._parser, self._unchecked = parser, files

    def parse(self, posts: Iterable[Post]) -> Iterator[ParsedPost | Graph]:
        for path, rules in self._unchecked.items():
            warn_of_misfits(rules, path)
        self._unchecked = {}
        return self._parser.parse(posts)


def warn_of_misfits(rules: RuleSet, source: Path | str) -> None:
    if rules.learned:
        return
    # A word of a shared list is reported once, under the first rule that uses it.
    first_rule: dict[str, str] = {}
    for rule in rules.rules:
        for problem in misfits(rule):
            first_rule.setdefault(problem, rule.name)
    for problem, name in first_rule.items():
        logger.warning("%s, rule %r: %s", source, name, problem)


def misfits(rule: Rule) -> list[str]:
    """What the embedded parser will not match in one rule, each with its remedy."""
    lemmatiser, relations = _vocabulary()
    problems: list[str] = []
    for pattern in rule.patterns:
        problems += (each for node in pattern.nodes for each in _odd_words(node, lemmatiser))
        problems += (
            each for link in pattern.links for each in _odd_roles(link.relation, relations)
        )
    return list(dict.fromkeys(problems))


@cache
def _vocabulary() -> tuple[Lemmatiser, list[str]]:
    return Lemmatiser.load(), [*Manifest.read(EMBEDDED).relations, ROOT_LABEL]


def _odd_words(node: Pattern, lemmatiser: Lemmatiser) -> Iterator[str]:
    for word in node.label.all_words:
        parts = [word[start:end] for start, end in split_words(word)]
        if len(parts) > 1 and word.split() == [word]:
            yield f"{word!r} is parsed as the words {parts}; write a pattern on their lemmas"
            continue
        lemmas = sorted({lemmatiser.lemma(word, upos).lower() for upos in _classes(node, word)})
        if node.label.folded.isdisjoint(lemmas) and len(parts) == 1:
            yield (
                f"{word!r} is not a lemma, and rules match lemmas; write {lemmas[0]!r}, "
                f"or (w / form={word}) for this form alone"
            )


def _classes(node: Pattern, word: str) -> Iterable[str]:
    """The classes that a word can have in this node."""
    if not node.pos.regexes and node.pos.all_words:
        return [upos.upper() for upos in node.pos.all_words]
    if word in _ONLY_CLASS:
        return [_ONLY_CLASS[word]]
    has_object = any(not b.inverse and b.relation.folded == {"obj"} for b in node.branches)
    return ["VERB"] if has_object else WORD_CLASSES


def _odd_roles(relation: Label, known: list[str]) -> Iterator[str]:
    column = Column(known, relations=True)
    for name in relation.all_words:
        if not column.accepted(Label.of(name), case_sensitive=False):
            close = get_close_matches(name.lower(), known, n=1)
            fix = f"did you mean :{close[0]}?" if close else "`whyflag parse` shows those it gives"
            yield f"the parser has no relation :{name}; {fix}"
