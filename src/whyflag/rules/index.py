"""Many graphs as a few flat arrays, so that a pattern is sought in all of them at once."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, count
from operator import attrgetter
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from whyflag.rules.pattern import FIELDS, Label
from whyflag.rules.regexes import compile_for_lines
from whyflag.syntax.graph import ROOT_LABEL, Graph, Node

Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]
_ROOT = (Node(ROOT_LABEL),)
_EMOJI_STYLE = re.compile("(?<=.)[\U0001f3fb-\U0001f3ff\ufe0f]")
_SKIN_TONE = re.compile("(?<=.)[\U0001f3fb-\U0001f3ff]")


class Column:
    """One string for each node or edge, held as codes. A label is tested once for each code."""

    def __init__(self, values: Iterable[str], *, relations: bool = False) -> None:
        codes: dict[str, int] = defaultdict(count().__next__)
        self.codes: Ints = np.fromiter(map(codes.__getitem__, values), np.intp)
        self._size = len(codes)
        spellings = _spell_relations(codes) if relations else _spell_words(codes)
        self._spellings = [(normalize("NFC", value), code) for value, code in spellings]
        self._tables: dict[bool, tuple[frozenset[str], dict[str, list[int]]]] = {}
        self._searched: dict[tuple[str, bool], list[int]] = {}

    def accepted(self, label: Label, case_sensitive: bool) -> list[int]:
        """The codes that a label accepts."""
        if label.is_wildcard:
            return list(range(self._size))
        present, codes = self._table(case_sensitive)
        words = present & (label.exact if case_sensitive else label.folded)
        found = [code for word in words for code in codes[word]]
        for regex in label.regexes:
            found += self._search(regex, case_sensitive)
        return found

    def test(self, label: Label, case_sensitive: bool, places: Ints | slice) -> Mask:
        """Whether the label accepts the value in each of these places."""
        accepts = np.zeros(self._size, np.bool_)
        accepts[self.accepted(label, case_sensitive)] = True
        return accepts.take(self.codes[places])

    def _table(self, case_sensitive: bool) -> tuple[frozenset[str], dict[str, list[int]]]:
        if case_sensitive not in self._tables:
            codes: dict[str, list[int]] = {}
            for value, code in self._spellings:
                codes.setdefault(value if case_sensitive else value.lower(), []).append(code)
            self._tables[case_sensitive] = frozenset(codes), codes
        return self._tables[case_sensitive]

    def _search(self, regex: str, case_sensitive: bool) -> list[int]:
        if (regex, case_sensitive) not in self._searched:
            text, code_at = self._lines
            hits = compile_for_lines(regex, case_sensitive=case_sensitive).finditer(text)
            found = [code_at[start] for hit in hits if (start := hit.start()) in code_at]
            self._searched[regex, case_sensitive] = found
        return self._searched[regex, case_sensitive]

    @cached_property
    def _lines(self) -> tuple[bytes, dict[int, int]]:
        """All spellings, a line each, and the code of the line that starts at each offset."""
        lines, code_at, offset = [], {}, 0
        for value, code in self._spellings:
            lines.append(value.replace("\n", " ").encode(errors="replace"))
            code_at[offset] = code
            offset += len(lines[-1]) + 1
        return b"\n".join(lines), code_at


def _spell_words(codes: dict[str, int]) -> Iterator[tuple[str, int]]:
    # An emoji with a skin tone is also the plain one, which may be typed with a variation selector.
    for word, code in codes.items():
        yield word, code
        if not word.isascii() and _EMOJI_STYLE.search(word):
            plain = _EMOJI_STYLE.sub("", word), *(_SKIN_TONE.sub(s, word) for s in ("", "\ufe0f"))
            yield from ((spelling, code) for spelling in set(plain) - {word})


def _spell_relations(codes: dict[str, int]) -> Iterator[tuple[str, int]]:
    # POTATO has written `nmod:poss` as `NMOD_POSS` and as `nmodCOLONposs`, in rules and in graphs.
    for relation, code in codes.items():
        plain = relation.replace("COLON", ":").replace("_", ":")
        for spelling in {relation, plain, plain.replace(":", "_"), plain.replace(":", "COLON")}:
            yield spelling, code


class Neighbours(NamedTuple):
    """Edges grouped by one of their ends. Node n has `degree[n]` slots, from `first[n]` on."""

    first: Ints
    degree: Ints
    edge: Ints
    other: Ints

    def slots(self, nodes: Ints) -> tuple[Ints, Ints]:
        """For every edge at these nodes: the node's place in `nodes`, and the edge's slot."""
        degree = self.degree[nodes]
        place = np.repeat(np.arange(len(nodes)), degree)
        shift = self.first[nodes] - (np.cumsum(degree) - degree)
        return place, np.arange(len(place)) + shift[place]


class GraphIndex:
    """Build it once, then match any number of rules. Each part is built when first needed.

    A post's nodes follow a hidden root, so a node's distance from its post's start is its token.
    """

    def __init__(self, graphs: Iterable[Graph]) -> None:
        self.graphs = list(graphs)
        sizes = np.array([len(graph.nodes) + 1 for graph in self.graphs], np.intp)
        self.starts: Ints = np.cumsum(sizes) - sizes
        self.post_of: Ints = np.repeat(np.arange(len(sizes)), sizes)
        self.token_of: Ints = np.arange(len(self.post_of)) - self.starts[self.post_of]
        self.is_word: Mask = self.token_of > 0
        self._columns: dict[str, Column] = {}

    def __len__(self) -> int:
        return len(self.graphs)

    def column(self, field: str) -> Column:
        if field not in self._columns:
            nodes = chain.from_iterable(_ROOT + graph.nodes for graph in self.graphs)
            self._columns[field] = Column(map(attrgetter(field), nodes))
        return self._columns[field]

    def prepare(self) -> None:
        """Build every part now, so that no later search waits for one."""
        for column in (*map(self.column, FIELDS), self.relations):
            column.accepted(Label.of(ROOT_LABEL), case_sensitive=False)
        _ = self.down, self.up

    def posts_with(self, nodes: Ints) -> Mask:
        """Whether each post holds one of these nodes."""
        found = np.zeros(len(self), np.bool_)
        found[self.post_of[nodes]] = True
        return found

    @cached_property
    def relations(self) -> Column:
        return Column([e.relation for graph in self.graphs for e in graph.edges], relations=True)

    @cached_property
    def down(self) -> Neighbours:
        return self._group(*self._ends)

    @cached_property
    def up(self) -> Neighbours:
        return self._group(*reversed(self._ends))

    @cached_property
    def _ends(self) -> tuple[Ints, Ints]:
        edges = [edge for graph in self.graphs for edge in graph.edges]
        start = np.repeat(self.starts, [len(graph.edges) for graph in self.graphs])
        heads = np.fromiter(map(attrgetter("head"), edges), np.intp)
        dependents = np.fromiter(map(attrgetter("dependent"), edges), np.intp)
        return start + heads, start + dependents

    def _group(self, near: Ints, far: Ints) -> Neighbours:
        order = np.argsort(near, kind="stable")
        degree = np.bincount(near, minlength=len(self.post_of))
        return Neighbours(np.cumsum(degree) - degree, degree, order, far[order])
