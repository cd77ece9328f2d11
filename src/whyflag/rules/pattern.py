"""Patterns as immutable trees, in the shape in which they are written."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize

from whyflag.rules.regexes import compile_for_lines
from whyflag.syntax.graph import ROOT_LABEL

WILDCARD = ".*"
# The fields of a graph's node that a pattern can test.
FIELDS = ("label", "pos", "form")


@dataclass(frozen=True)
class WordList:
    """Words that patterns share as `$name`. They are plain text, never regexes."""

    name: str
    words: tuple[str, ...]


@dataclass(frozen=True)
class Label:
    """Alternatives, one of which must match the whole of a lemma, form, word class or relation."""

    words: tuple[str, ...] = ()
    lists: tuple[WordList, ...] = ()
    regexes: tuple[str, ...] = ()

    @classmethod
    def of(cls, *words: str) -> "Label":
        """A label for exactly these words, whatever symbols they hold."""
        return cls(words)

    @property
    def is_wildcard(self) -> bool:
        return WILDCARD in self.regexes

    @cached_property
    def takes_any_word(self) -> bool:
        """Whether it is a wildcard under any spelling, such as `.+`: it accepts a made-up word."""
        return any(compile_for_lines(regex).search(b"qzxjv") for regex in self.regexes)

    @cached_property
    def all_words(self) -> tuple[str, ...]:
        """The words, with the lists spelt out."""
        return (*self.words, *(word for named in self.lists for word in named.words))

    @cached_property
    def exact(self) -> frozenset[str]:
        """What is accepted without running a regex. A regex accepts its own text, such as `$`."""
        return frozenset(normalize("NFC", text) for text in (*self.all_words, *self.regexes))

    @cached_property
    def folded(self) -> frozenset[str]:
        return frozenset(word.lower() for word in self.exact)


ANY = Label(regexes=(WILDCARD,))


@dataclass(frozen=True)
class Branch:
    """An edge to a new node or, given as a variable's name, to one defined elsewhere."""

    relation: Label
    target: "Pattern | str"
    inverse: bool = False


class Link(NamedTuple):
    """An edge between two places in `Pattern.nodes`, from head to dependent."""

    head: int
    dependent: int
    relation: Label


@dataclass(frozen=True)
class Pattern:
    """A node, and through its branches the whole subgraph to look for."""

    variable: str
    label: Label = ANY
    branches: tuple[Branch, ...] = ()
    pos: Label = ANY
    form: Label = ANY

    @cached_property
    def tests(self) -> tuple[tuple[str, Label], ...]:
        """Each field that this node constrains, with its label."""
        labels = zip(FIELDS, (self.label, self.pos, self.form), strict=True)
        return tuple((field, label) for field, label in labels if not label.is_wildcard)

    @property
    def names_word(self) -> bool:
        """Whether this node says which word it wants. A word class alone does not."""
        return not (self.label.takes_any_word and self.form.takes_any_word)

    @cached_property
    def nodes(self) -> tuple["Pattern", ...]:
        """Every node in the order of writing, starting with this one."""
        targets = (branch.target for branch in self.branches)
        return (self, *(n for each in targets if isinstance(each, Pattern) for n in each.nodes))

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return tuple(node.variable for node in self.nodes)

    @cached_property
    def links(self) -> tuple[Link, ...]:
        """Every edge in the order of writing, with inverse roles turned round."""
        place = self.variables.index
        return tuple(Link(place(a), place(b), relation) for a, b, relation in self._edges())

    @cached_property
    def anchor(self) -> int:
        """The node from which operators measure: the first that no edge points to."""
        governed = {link.dependent for link in self.links}
        return next((n for n in range(len(self.nodes)) if n not in governed), 0)

    @cached_property
    def roots(self) -> frozenset[int]:
        """The nodes with a `:root` edge, which alone may stand for the root above the sentences."""
        return frozenset(link.head for link in self.links if ROOT_LABEL in link.relation.folded)

    def _edges(self) -> Iterator[tuple[str, str, Label]]:
        for branch in self.branches:
            target = branch.target
            other = target if isinstance(target, str) else target.variable
            head, dependent = (other, self.variable) if branch.inverse else (self.variable, other)
            yield head, dependent, branch.relation
            if isinstance(target, Pattern):
                yield from target._edges()


@dataclass(frozen=True)
class Reach:
    """The operators: two patterns with a path from the first one's anchor to the second's."""

    source: Pattern
    target: Pattern
    distance: int | None = None
    directed: bool = True

    @property
    def variables(self) -> tuple[str, ...]:
        return self.source.variables + self.target.variables


Condition = Pattern | Reach


def operands(condition: Condition) -> tuple[Pattern, ...]:
    """The one or two plain patterns in a condition."""
    return (condition.source, condition.target) if isinstance(condition, Reach) else (condition,)
