"""Reads and writes CoNLL-U.

A sentence is a post, unless a `post_sentences` comment joins it to those that follow. The writer
adds that comment, and `post_text` where the sentences alone would not give the text back.
"""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from whyflag.errors import InputError
from whyflag.syntax.tree import ROOT, ParsedPost, Sentence, Word
from whyflag.text.post import Span

NO_VALUE = "_"
_COLUMNS = 10
_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_NUMBER = re.compile(r"[0-9]{1,9}")
_BREAKS = re.compile(r"[^\S ]")


class ConlluError(InputError):
    """CoNLL-U that cannot be read."""


class _Token(NamedTuple):
    """What stands in the text: one word, or several (French `du` is `de` and `le`)."""

    form: str
    words: int
    space_after: bool


@dataclass
class _Block:
    """The lines of one sentence."""

    place: str
    comments: dict[str, str] = field(default_factory=dict)
    tokens: list[_Token] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    covered: int = 0


def read_conllu(path: Path | str) -> Iterator[ParsedPost]:
    """The posts of a CoNLL-U file, lazily."""
    return parse_conllu(read_lines(path), source=str(path))


def read_paragraphs(path: Path | str) -> Iterator[ParsedPost]:
    """A treebank's running text: a post starts at each `newdoc` or `newpar` comment."""
    paragraph: list[_Block] = []
    for block in _read_blocks(read_lines(path), str(path)):
        if paragraph and any(key.startswith(("newdoc", "newpar")) for key in block.comments):
            yield _build_post(paragraph)
            paragraph = []
        paragraph.append(block)
    if paragraph:
        yield _build_post(paragraph)


def read_lines(path: Path | str) -> Iterator[str]:
    """The lines of a CoNLL-U file. The path "-" is standard input."""
    piped = str(path) == "-"
    try:
        source = sys.stdin.fileno() if piped else path
        with open(source, encoding="utf-8-sig", closefd=not piped) as lines:
            yield from lines
    except UnicodeDecodeError:
        raise ConlluError(f"{path} is not UTF-8, which CoNLL-U must be; convert it") from None
    except OSError as error:
        raise ConlluError(f"cannot read {path}: {error.strerror}; check the path") from None


def parse_conllu(lines: Iterable[str] | str, *, source: str = "CoNLL-U") -> Iterator[ParsedPost]:
    """The posts in CoNLL-U text. Empty nodes are skipped, and a head of `_` reads as a root."""
    blocks = _read_blocks(lines.split("\n") if isinstance(lines, str) else lines, source)
    for first in blocks:
        count = first.comments.get("post_sentences", "1")
        if not _NUMBER.fullmatch(count):
            raise ConlluError(f"{first.place}: post_sentences is {count!r}; give a number")
        yield _build_post([first, *islice(blocks, max(int(count) - 1, 0))])


def format_conllu(post: ParsedPost) -> str:
    """A post as CoNLL-U, each sentence ending in a blank line. A blank post gives nothing."""
    texts = [_sentence_text(post.text, sentence) for sentence in post.sentences]
    lines = []
    if post.id is not None and texts and post.id != post.sentences[0].id:
        lines.append(f"# newdoc id = {_one_line(post.id)}")
        lines.append(f"# post_sentences = {len(texts)}")
    elif len(texts) > 1:
        lines.append(f"# post_sentences = {len(texts)}")
    if texts and " ".join(texts) != post.text:
        lines.append(f"# post_text = {json.dumps(post.text)}")
    for number, (sentence, text) in enumerate(zip(post.sentences, texts, strict=True), 1):
        if sentence.id is not None:
            lines.append(f"# sent_id = {_one_line(sentence.id)}")
        elif post.id is not None:
            lines.append(f"# sent_id = {_one_line(post.id)}-{number}")
        lines += [f"# text = {text}", *_word_lines(post.text, sentence.words), ""]
    return "".join(f"{line}\n" for line in lines)


def reannotate(lines: Iterable[str], posts: Iterable[ParsedPost]) -> Iterator[str]:
    """The lines that `posts` were read from, with the posts' lemmas, classes and trees.

    Comments and multiword tokens stay. The rest of the old analysis would not fit, and goes.
    """
    words = (word for post in posts for sentence in post.sentences for word in sentence.words)
    for line in lines:
        row = line.rstrip("\r\n").split("\t")
        if len(row) == _COLUMNS and _NUMBER.fullmatch(row[0]):
            yield _word_line(int(row[0]), next(words), row[9]) + "\n"
        elif line.startswith("#") or "." not in row[0]:
            yield "\t".join(row) + "\n"
    # Reading to the end reports a bad line after the last word.
    next(words, None)


def _read_blocks(lines: Iterable[str], source: str) -> Iterator[_Block]:
    block = None
    for number, line in enumerate(lines, 1):
        line = line.rstrip("\r\n")
        if not line.strip():
            if block and block.rows:
                yield _checked(block)
            block = None
            continue
        block = block or _Block(f"{source}, line {number}")
        if line.startswith("#"):
            key, _, value = line[1:].partition("=")
            block.comments[key.strip()] = value.strip()
        elif problem := _add_row(block, line.split("\t")):
            raise ConlluError(f"{source}, line {number}: {problem}")
    if block and block.rows:
        yield _checked(block)


def _add_row(block: _Block, row: list[str]) -> str | None:
    """Add a line to its sentence, or say what is wrong with it."""
    if len(row) != _COLUMNS:
        return f"expected {_COLUMNS} columns, found {len(row)}; separate them with tabs"
    found = _ID.fullmatch(row[0])
    if found and found[2] == ".":
        return None
    expected = len(block.rows) + 1
    if not found or int(found[1]) != expected or int(found[3] or expected) < expected:
        return (
            f"expected word {expected}, found {row[0]!r}; "
            "number words from 1 and end each sentence with a blank line"
        )
    if row[6] != NO_VALUE and not _NUMBER.fullmatch(row[6]):
        return f"the head is {row[6]!r}; give a word's number, or 0 for a root"
    if expected > block.covered:
        block.covered = int(found[3] or expected)
        words = block.covered - expected + 1
        block.tokens.append(_Token(row[1], words, "SpaceAfter=No" not in row[9]))
    if not found[2]:
        block.rows.append(row)
    return None


def _checked(block: _Block) -> _Block:
    last = max(block.covered, *(_head(row) for row in block.rows))
    if last > len(block.rows):
        raise ConlluError(
            f"{block.place}: this sentence refers to word {last} but ends at word "
            f"{len(block.rows)}; correct the head or the range"
        )
    return block


def _head(row: list[str]) -> int:
    return ROOT if row[6] == NO_VALUE else int(row[6])


def _build_post(blocks: list[_Block]) -> ParsedPost:
    tokens = [token for block in blocks for token in block.tokens]
    text = _stated_text(blocks)
    places = _locate(tokens, text)
    if places is None:
        # The words are the data; a text comment that disagrees with them cannot hold offsets.
        text = "".join(token.form + " " * token.space_after for token in tokens).strip()
        places = _locate(tokens, text) or []
    remaining = iter(places)
    sentences = tuple(_build_sentence(block, remaining) for block in blocks)
    comments = blocks[0].comments
    named_post = comments.get("newdoc id") if "post_sentences" in comments else None
    return ParsedPost(text, sentences, named_post or sentences[0].id)


def _stated_text(blocks: list[_Block]) -> str:
    quoted = blocks[0].comments.get("post_text")
    if quoted is None:
        return " ".join(block.comments.get("text", "") for block in blocks)
    try:
        text = json.loads(quoted) if quoted.startswith('"') else None
    except ValueError:
        text = None
    if not isinstance(text, str):
        raise ConlluError(f"{blocks[0].place}: post_text is not a JSON string; quote or remove it")
    return text


def _locate(tokens: list[_Token], text: str) -> list[Span] | None:
    places = []
    end = 0
    for token in tokens:
        form = token.form.strip()
        start = text.find(form, end)
        if start < 0:
            return None
        end = start + len(form)
        places.append(Span(start, end))
    return places


def _build_sentence(block: _Block, places: Iterator[Span]) -> Sentence:
    words: list[Word] = []
    for token in block.tokens:
        start, end = next(places)
        rows = block.rows[len(words) : len(words) + token.words]
        divisible = len(rows) > 1 and "".join(row[1] for row in rows) == token.form.strip()
        for row in rows:
            if divisible:
                end = start + len(row[1])
            words.append(Word(row[1], row[2], row[3], _head(row), row[7], start, end))
            if divisible:
                start = end
    comments = block.comments
    return Sentence(tuple(words), comments.get("sent_id") or comments.get("tweet_id"))


def _word_lines(text: str, words: Sequence[Word]) -> Iterator[str]:
    token_end = 0
    for number, word in enumerate(words, 1):
        misc = "SpaceAfter=No" if text[word.end : word.end + 1].strip() else NO_VALUE
        if number > token_end:
            token_end = number
            while token_end < len(words) and words[token_end].start < word.end:
                token_end += 1
            if token_end > number:
                form = _one_line(text[word.start : word.end])
                yield "\t".join([f"{number}-{token_end}", form, *[NO_VALUE] * 7, misc])
                misc = NO_VALUE
        else:
            misc = NO_VALUE
        yield _word_line(number, word, misc)


def _word_line(number: int, word: Word, misc: str) -> str:
    form, lemma = _one_line(word.form), _one_line(word.lemma)
    tree = f"{word.head}\t{word.relation}"
    return f"{number}\t{form}\t{lemma}\t{word.upos}\t_\t_\t{tree}\t_\t{misc}"


def _sentence_text(text: str, sentence: Sentence) -> str:
    return _one_line(text[sentence.words[0].start : sentence.words[-1].end])


def _one_line(text: str) -> str:
    return _BREAKS.sub(" ", text)
