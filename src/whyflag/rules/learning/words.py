"""Which of a corpus's words a learned rule may hold."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from unicodedata import normalize

import numpy as np
import regex

from whyflag.rules.index import GraphIndex, Ints, Mask
from whyflag.syntax.words import KINDS
from whyflag.text.post import Span

Rationale = Mapping[Span, float] | None

FUNCTION_CLASSES = {"ADP", "AUX", "CCONJ", "DET", "NUM", "PART", "PRON", "PUNCT", "SCONJ"}
_WORDLIKE = regex.compile(r"(?!<\w+>$)(?=.*[\p{L}\p{Extended_Pictographic}])[^\s\p{Cc}]{1,40}|-")
# A word explains a class if annotators mark at least this share of its uses in marked posts.
_MARKED_ENOUGH = 0.5


def encode(values: list[str], *, case_sensitive: bool = False) -> tuple[list[str], Ints]:
    """The distinct values, folded as the matcher folds them and sorted, and each value's code."""
    fold = str if case_sensitive else str.lower
    folded = {value: fold(normalize("NFC", value)) for value in set(values)}
    names = sorted(set(folded.values()))
    places = {name: place for place, name in enumerate(names)}
    codes = {value: places[name] for value, name in folded.items()}
    return names, np.fromiter(map(codes.__getitem__, values), np.intp, len(values))


class Words:
    """The lemmas of an index, then its inflected forms. A word is known by its place in `names`.

    A form can say more than its lemma: a slur's plural is more often aimed at a group.
    """

    def __init__(self, index: GraphIndex) -> None:
        self._index = index
        self._nodes = [node for graph in index.graphs for node in graph.nodes]
        lemmas, self._codes = encode([node.label for node in self._nodes])
        forms, codes = encode([node.form or node.label for node in self._nodes])
        self.names = [*lemmas, *forms]
        self.is_form: Mask = np.arange(len(self.names)) >= len(lemmas)
        # A form is allowed in a rule if its lemma is.
        self._lemma_of = np.arange(len(self.names))
        self._lemma_of[len(lemmas) + codes] = self._codes
        inflected = np.array(forms, object)[codes] != np.array(lemmas, object)[self._codes]
        # The lemma and the inflected form at each node of the index; -1 where it has none.
        self.of_node, self.form_of_node = np.full((2, len(index.post_of)), -1, np.intp)
        self.of_node[index.is_word] = self._codes
        self.form_of_node[index.is_word] = np.where(inflected, len(lemmas) + codes, -1)

    @cached_property
    def usable(self) -> Mask:
        """Words, emoji and AMR's negation; no mention, link, number or punctuation."""
        return np.array(list(map(is_usable, self.names)), np.bool_)

    @cached_property
    def content(self) -> Mask:
        """Words that are mostly used in an open class, or that have no class."""
        closed = [node.pos in FUNCTION_CLASSES for node in self._nodes]
        balance = np.bincount(self._codes, 1 - 2 * np.array(closed), len(self.names))
        return balance[self._lemma_of] > 0

    def among(self, words: Collection[str]) -> Mask:
        folded = set(encode(list(words))[0])
        listed = np.array([name in folded for name in self.names], np.bool_)
        return listed | listed[self._lemma_of]

    def marked(self, rationales: Sequence[Rationale], posts: Mask) -> Mask:
        """The words that annotators tend to mark, in those of `posts` that have a rationale.

        If none has, nothing speaks against any word.
        """
        balance = np.zeros(len(self.names))
        for post in np.flatnonzero(posts).tolist():
            if rationale := rationales[post]:
                first = self._index.starts[post] + 1
                for at, node in enumerate(self._index.graphs[post].nodes, first):
                    balance[self.of_node[at]] += marked_share(node.span, rationale) - _MARKED_ENOUGH
        return (balance[self._lemma_of] > 0) | ~balance.any()


def marked_share(word: Span | None, rationale: Mapping[Span, float]) -> float:
    """The share of annotators who marked any part of a word."""
    if word is None:
        return 0
    shares = (s for span, s in rationale.items() if span.start < word.end and word.start < span.end)
    return max(shares, default=0)


def is_usable(word: str) -> bool:
    kind = KINDS.fullmatch(word)
    return bool(_WORDLIKE.fullmatch(word)) and not (kind and kind.lastgroup in ("link", "mention"))
