"""Parsed posts, and what a parser promises."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

from whyflag.text.post import Post

ROOT = 0


class Word(NamedTuple):
    """A word in a tree. `head` counts the sentence's words from one; `ROOT` means it has none.

    `start` and `end` are code points of the whole post, not of the sentence.
    """

    form: str
    lemma: str
    upos: str
    head: int
    relation: str
    start: int
    end: int


class Sentence(NamedTuple):
    """One tree from whyflag's parser. Other sources may give several roots."""

    words: tuple[Word, ...]
    id: str | None = None


class ParsedPost(NamedTuple):
    """A post's untouched text and its sentences. A blank post has none."""

    text: str
    sentences: tuple[Sentence, ...]
    id: str | None = None


class Parser(Protocol):
    @property
    def version(self) -> str:
        """Changes whenever a parse could, so that it can key a cache."""
        ...

    def parse(self, posts: Iterable[Post]) -> Iterator[ParsedPost]:
        """One parse per post, lazily and in order."""
        ...
