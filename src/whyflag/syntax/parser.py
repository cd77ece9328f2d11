"""The embedded Universal Dependencies parser."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from whyflag.errors import ModelError
from whyflag.models.runtime import Outputs, Runtime
from whyflag.syntax.decoding import best_tree
from whyflag.syntax.folder import EMBEDDED, LEMMAS, MANIFEST, NETWORK, TOKENIZER, Manifest
from whyflag.syntax.lemmas import Lemmatiser
from whyflag.syntax.pieces import PieceEncoder
from whyflag.syntax.sentences import sentence_ends, split_paragraphs
from whyflag.syntax.tree import ROOT, ParsedPost, Sentence, Word
from whyflag.syntax.words import refuse_wordy, split_words
from whyflag.text import addresses
from whyflag.text.post import Post, Span, refuse_oversized

AnyPost = TypeVar("AnyPost", Post, ParsedPost)

_CHARACTERS_AT_ONCE = 100_000
_WINDOWS_AT_ONCE = 1024
_CODE = ("decoding", "inflection", "lemmas", "parser", "pieces", "sentences", "words")


@dataclass
class _Run:
    """Words on their way through the network: a paragraph to split, or a given sentence."""

    forms: list[str]
    spans: Sequence[Span]
    pieces: list[tuple[int, ...]]
    is_sentence: bool
    done: int = 0
    trees: list[list[Word]] = field(default_factory=list)


class _Scores(NamedTuple):
    """The network's outputs for one window, by word."""

    tags: list[int]
    starts: NDArray[Any]
    arcs: NDArray[Any]
    relations: NDArray[Any]


class UDParser:
    """Parses English. A post's parse does not depend on the posts around it."""

    def __init__(self, folder: Path | str = EMBEDDED, *, threads: int | None = None) -> None:
        self._folder = Path(folder)
        self._manifest = Manifest.read(self._folder)
        self.lemmatiser = Lemmatiser.load(self._folder)
        self._pieces = PieceEncoder(_read_tokenizer(self._folder / TOKENIZER))
        self._runtime = Runtime(self._folder / NETWORK, threads=threads)

    @cached_property
    def version(self) -> str:
        files = [self._folder / name for name in (MANIFEST, NETWORK, TOKENIZER, LEMMAS)]
        files += [Path(__file__).with_name(f"{module}.py") for module in _CODE]
        files.append(Path(addresses.__file__))
        digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
        return f"{self._manifest.name} {self._manifest.version} ({digest[:12]})"

    def parse(self, posts: Iterable[Post]) -> Iterator[ParsedPost]:
        """One parse per post, lazily and in order."""
        for post, runs in self._in_groups(posts, self._paragraphs):
            trees = chain.from_iterable(run.trees for run in runs)
            yield ParsedPost(post.text, tuple(Sentence(tuple(tree)) for tree in trees), post.id)

    def reparse(self, posts: Iterable[ParsedPost]) -> Iterator[ParsedPost]:
        """Keep the posts' words and sentences, and work out everything else afresh."""
        for post, runs in self._in_groups(posts, self._given_sentences):
            sentences = zip(post.sentences, runs, strict=True)
            yield post._replace(
                sentences=tuple(Sentence(_one_tree(run.trees), old.id) for old, run in sentences)
            )

    def _paragraphs(self, post: Post) -> list[_Run]:
        refuse_oversized(post.text)
        refuse_wordy(post.text)
        return [
            self._start_run([post.text[start:end] for start, end in spans], spans, False)
            for spans in split_paragraphs(post.text, split_words(post.text))
        ]

    def _given_sentences(self, post: ParsedPost) -> list[_Run]:
        return [
            self._start_run([w.form for w in words], [Span(w.start, w.end) for w in words], True)
            for words, _ in post.sentences
        ]

    def _start_run(self, forms: list[str], spans: Sequence[Span], is_sentence: bool) -> _Run:
        ends = [-1, *(span.end for span in spans)]
        pieces = [
            self._pieces.encode_word(form, joined=span.start == end)
            for form, span, end in zip(forms, spans, ends, strict=False)
        ]
        return _Run(forms, spans, pieces, is_sentence)

    def _in_groups(
        self, posts: Iterable[AnyPost], to_runs: Callable[[AnyPost], list[_Run]]
    ) -> Iterator[tuple[AnyPost, list[_Run]]]:
        """Each post with its finished runs. Posts are gathered so that the network gets batches."""
        group = []
        characters = 0
        for post in posts:
            group.append((post, to_runs(post)))
            characters += len(post.text) + 1
            if characters >= _CHARACTERS_AT_ONCE:
                self._finish(run for _, runs in group for run in runs)
                yield from group
                group, characters = [], 0
        self._finish(run for _, runs in group for run in runs)
        yield from group

    def _finish(self, runs: Iterable[_Run]) -> None:
        waiting = deque(run for run in runs if run.forms)
        while waiting:
            batch = [waiting.popleft() for _ in range(min(len(waiting), _WINDOWS_AT_ONCE))]
            windows = [self._pieces.frame(self._next_window(run)) for run in batch]
            results = self._runtime.run([ids for ids, _ in windows])
            for run, (_, firsts), outputs in zip(batch, windows, results, strict=True):
                self._advance(run, _by_word(outputs, firsts))
                if run.done < len(run.forms):
                    waiting.append(run)

    def _next_window(self, run: _Run) -> Iterator[tuple[int, ...]]:
        # A given sentence is worth a stretch: cutting it would put a wrong arc in its tree.
        room = self._manifest.window * (2 if run.is_sentence else 1) - 2
        for pieces in run.pieces[run.done : run.done + room]:
            room -= len(pieces)
            if room < 0:
                return
            yield pieces

    def _advance(self, run: _Run, scores: _Scores) -> None:
        more_follows = run.done + len(scores.tags) < len(run.forms)
        if run.is_sentence and not more_follows:
            ends = [len(scores.tags)]
        else:
            ends = sentence_ends(scores.starts, more_follows=more_follows)
        for first, end in zip([0, *ends], ends, strict=False):
            run.trees.append(list(self._tree(run, scores, first, end)))
        run.done += ends[-1]

    def _tree(self, run: _Run, scores: _Scores, first: int, end: int) -> Iterator[Word]:
        tags, relations = self._manifest.tags, self._manifest.relations
        for index, head in enumerate(best_tree(scores.arcs[first:end, first:end]), first):
            form, upos = run.forms[run.done + index], tags[scores.tags[index]]
            relation = relations[scores.relations[index, first + head - 1]] if head else "root"
            lemma = self.lemmatiser.lemma(form, upos)
            yield Word(form, lemma, upos, head, relation, *run.spans[run.done + index])


def _by_word(outputs: Outputs, firsts: list[int]) -> _Scores:
    tags, starts, arcs, relations = outputs
    rows = np.array(firsts)
    pairs = rows[:, None], rows
    return _Scores(tags[rows].tolist(), starts[rows], arcs[pairs], relations[pairs])


def _one_tree(parts: list[list[Word]]) -> tuple[Word, ...]:
    """A sentence too long for one window was parsed in parts; hang the rest on the first."""
    words = parts[0] if parts else []
    root = next((number for number, word in enumerate(words, 1) if word.head == ROOT), ROOT)
    for part in parts[1:]:
        before = len(words)
        words += [
            word._replace(head=word.head + before)
            if word.head != ROOT
            else word._replace(head=root, relation="parataxis")
            for word in part
        ]
    return tuple(words)


def _read_tokenizer(path: Path) -> Tokenizer:
    try:
        return Tokenizer.from_file(str(path))
    except Exception as error:  # tokenizers raises no narrower type
        raise ModelError(f"cannot open {path}; copy the parser again. {error}") from error
