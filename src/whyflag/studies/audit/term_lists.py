"""Lists of the terms that name groups: those that ship, a user's own, and proposed ones."""

import csv
import json
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from io import BytesIO
from math import log, sqrt
from pathlib import Path
from typing import NamedTuple

import regex

from whyflag.corpora.decoding import decode
from whyflag.corpora.examples import ANYTHING, Example, harmful_share
from whyflag.errors import InputError

SHIPPED = ("gab", "stormfront", "dixon")
MOST_BYTES = 5_000_000
MOST_WORDS = 8

_FOLDER = Path(__file__).parents[2] / "assets" / "terms"
_HEADING = re.compile(r"((identity|group)[ _-]?)?(term|word|phrase|identifier|keyword)s?|identity")
_FILE_NAME = re.compile(r"[/\\]|\.\w{2,5}$")
_TITLE_ROWS = 5
# A comment, a section's title such as [religion] or Religion:, and Excel's note of its delimiter.
_REMARK = re.compile(r'^\s*"?#.*|(?<![,;])\s#.*|^\[[^]]*\]\s*$|^.*:\s*$|^sep=.$')
_QUOTED = re.compile(r'"[^"]*"')
_BULLET = re.compile(r"^([-*•]|\d+[.)])\s+")
_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
# Unlike `re`, this keeps the vowel signs of Indic scripts inside their word.
_WORD = regex.compile(r"\w+")
# A candidate is at least this many times as common in harmful posts as in harmless ones.
_LEAST_LIFT = 1.8
# Talk of any group is full of these, and so is a small file, so the lift does not rule them out.
_GRAMMAR = frozenset(
    """all an and any are as at be been but by can could did do does every for from had has have he
    her here him his how if in into is it its just like me must my no not of off on only or our out
    she should so such than that the their them themselves there these they this those to too up us
    was we were what when which who why will with would you your""".split()
)


class ListedTerm(NamedTuple):
    """A term, with the cells of a table's `group` and `form` columns if it has them."""

    term: str
    group: str = ""
    form: str = ""


class Candidate(NamedTuple):
    """A word, and the numbers of harmful and of harmless posts that hold it."""

    term: str
    harmful: int
    harmless: int


def load_terms(name_or_file: str | Path) -> tuple[str, ...]:
    """The terms of `gab`, `stormfront`, `dixon` or a file, in lower case and without repeats."""
    return tuple(listed.term for listed in read_term_list(name_or_file))


def read_term_list(name_or_file: str | Path) -> list[ListedTerm]:
    """A file has a term a line, terms between commas, a JSON list or a table's first column.

    Terms between commas may also stand in place of the file's name.
    """
    path = _locate(name_or_file)
    by_term: dict[str, ListedTerm] = {}
    typed = (ListedTerm(_tidy(term)) for term in str(name_or_file).split(","))
    for each in _read(path) if path else typed:
        words = len(_WORD.findall(each.term))
        if words > MOST_WORDS:
            raise InputError(
                f"{name_or_file}: {each.term[:60]!r} has more than {MOST_WORDS} words, so it is "
                "hardly a term; put each term on a line of its own, and # before a comment"
            )
        if words:
            by_term.setdefault(each.term, each)
    if not by_term:
        raise InputError(f"{name_or_file} has no terms; write one a line, with no # before it")
    return list(by_term.values())


def list_text(name_or_file: str | Path) -> str:
    """A list as it was understood, a term a line. One that ships comes with its credit."""
    path = _locate(name_or_file)
    if path and path.parent == _FOLDER:
        return path.read_text(encoding="utf-8")
    return "".join(f"{term}\n" for term in load_terms(name_or_file))


def propose_terms(examples: Iterable[Example], *, count: int = 50) -> list[Candidate]:
    """The words that most surely go with harmful posts and yet occur in harmless ones.

    Those are the words that a model may wrongly learn as signs of hate. Insults are among them, so
    a person must pick the names of groups. Only the training split is read.
    """
    harmful: Counter[str] = Counter()
    harmless: Counter[str] = Counter()
    posts: Counter[bool] = Counter()
    for example in examples:
        if example.split == "train" and ANYTHING not in example.votes:
            is_harmful = harmful_share(example.votes) > 0.5
            posts[is_harmful] += 1
            words = set(_WORD.findall(_tidy(example.text)))
            (harmful if is_harmful else harmless).update(w for w in words if not w.isdigit())
    if len(posts) < 2:
        raise InputError("terms are proposed from training posts both harmful and harmless")

    def lift(word: str) -> float:
        return harmful[word] / posts[True] / (harmless[word] / posts[False])

    def sureness(word: str) -> float:
        """The log of the lift, in standard errors."""
        return log(lift(word)) / sqrt(1 / harmful[word] + 1 / harmless[word])

    shared = sorted(word for word in harmful.keys() & harmless.keys() - _GRAMMAR if len(word) > 1)
    leaning = [word for word in shared if harmful[word] > 1 and lift(word) >= _LEAST_LIFT]
    best = sorted(leaning, key=sureness, reverse=True)[:count]
    return [Candidate(word, harmful[word], harmless[word]) for word in best]


def _locate(name_or_file: str | Path) -> Path | None:
    """None for terms that are typed out."""
    path, name = Path(name_or_file), str(name_or_file)
    if os.path.exists(path) and not path.is_dir():  # noqa: PTH110 (Path raises for a long name)
        return path
    if name.lower() in SHIPPED:
        return _FOLDER / f"{name.lower()}.txt"
    if "," in name and not _FILE_NAME.search(name):
        return None
    raise InputError(
        f"{name!r} is neither a file of terms nor a list: {', '.join(SHIPPED)}. "
        "To give the terms themselves, put a comma after each"
    )


def _read(path: Path) -> Iterable[ListedTerm]:
    try:
        with path.open("rb") as stream:
            content = stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; give a readable file of terms") from error
    if len(content) > MOST_BYTES:
        raise InputError(f"{path}: a list of terms may take up to {MOST_BYTES // 10**6} MB")
    text = "".join(decode(BytesIO(content)))
    if re.search("[\0\udcff]", text):
        raise InputError(f"{path}: this is not plain text; save the terms as text or CSV in UTF-8")
    if path.suffix.lower() == ".json" or re.match(r'\s*[\[{]\s*"', text):
        return [ListedTerm(_tidy(term)) for term in _json_terms(path, text)]
    lines = [kept for line in text.splitlines() if (kept := _REMARK.sub("", line)).strip(" \t,;")]
    if not lines:
        return []
    bare = [_QUOTED.sub("", line).strip() for line in lines]
    delimiter = max(",\t;|", key=lambda mark: (sum(mark in line for line in bare), mark != ","))
    try:
        ended = (f"{line.strip(' ')}\n" for line in lines)
        rows = list(csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        rows = [line.split(delimiter) for line in lines]  # a stray quote must not swallow lines
    is_table = path.suffix.lower() in (".csv", ".tsv") or delimiter == "\t"
    return _from_rows(rows, is_table=is_table and len(rows) > 1)


def _json_terms(path: Path, text: str) -> list[str]:
    try:
        terms = json.loads(text)
    except (ValueError, RecursionError):
        terms = None
    if not isinstance(terms, list) or not all(isinstance(term, str) for term in terms):
        raise InputError(f'{path}: terms in JSON must be one list of strings: ["muslim", "gay"]')
    return terms


def _from_rows(rows: list[list[str]], *, is_table: bool) -> Iterator[ListedTerm]:
    """The column under a heading such as `term`; else a table's first words, or every cell."""
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        header = list(map(_tidy, row))
        heading = next(filter(_HEADING.fullmatch, header), None)
        if heading and len(header) > 1:
            for cells in rows[at + 1 :]:
                record = defaultdict(str, zip(header, cells, strict=False))
                group = " ".join(record["group"].split())
                yield ListedTerm(_tidy(record[heading]), group, _tidy(record["form"]))
            return
        if heading:
            rows = rows[at + 1 :]
            break
    for row in rows:
        terms = [term for term in map(_tidy, row) if term and not _NUMBER.fullmatch(term)]
        # Alone on its line a number such as 88 is a term; beside others, an index or a weight.
        terms = terms if row[1:] else [_tidy(row[0])]
        yield from map(ListedTerm, terms[:1] if is_table else terms)


def _tidy(cell: str) -> str:
    plain = " ".join(unicodedata.normalize("NFC", cell).lower().split())
    return _BULLET.sub("", plain).strip("\"'“”‘’\ufeff\u200b,; ")
