"""Reads a user's labelled file."""

import json
import logging
import re
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from whyflag.corpora.examples import LABELS, Example, Split, Vote
from whyflag.corpora.posts import Column, Row, read_rows
from whyflag.corpora.rows import as_text
from whyflag.decision import NORMAL
from whyflag.errors import InputError
from whyflag.text.post import Span

logger = logging.getLogger(__name__)

MOST_CLASSES = 50
UNLABELLED = ""

_LABEL_COLUMNS = ["label", "labels", "class", "category", "label_gold"]
_HARMLESS = re.compile(
    r"normal|none|neither|neutral|ok|okay|fine|clean|safe|benign|harmless|no|not|false"
    r"|no[nt]?[ _-]?(hate|toxic|offensive|abusive).*"
)
_HARMFUL = re.compile(r"hate[ _-]?(speech)?|offensive|toxic|abusive")
_NEGATED = re.compile(r"no[nt]?[ _-](.+)")
SPLIT_NAMES: dict[str, Split] = {
    "": "train", "train": "train", "training": "train",
    "val": "val", "valid": "val", "validation": "val", "dev": "val",
    "test": "test", "testing": "test",
}  # fmt: skip


class LabelledRow(NamedTuple):
    example: Example
    row: Row


def read_labelled(
    path: str | Path,
    *,
    text_column: str | None = None,
    label_column: str | None = None,
    id_column: str | None = None,
    normal_label: str | None = None,
    unlabelled: bool = False,
    one_class: bool = False,
) -> list[LabelledRow]:
    """The file's posts, with its harmless classes renamed `normal`.

    Beside text and label it may have the columns `split`, `targets`, `rationale` and `graph`.
    A row that cannot be used is logged and left out. With `unlabelled` the file may be partly
    labelled or not at all, and posts with no label are kept with the label `UNLABELLED`.
    With `one_class` it may hold only harmless posts, or only harmful ones.
    """
    columns = {
        "label": Column(_LABEL_COLUMNS, not unlabelled, label_column),
        "split": Column(["split"]),
        "targets": Column(["targets", "target"]),
        "rationale": Column(["rationale"]),
        "graph": Column(["graph"]),
    }
    rows = []
    for row in read_rows(path, text_column=text_column, id_column=id_column, extra_columns=columns):
        if not isinstance(row, Row):
            logger.warning(f"left out: {row.error}")
        elif not unlabelled and not row.extras["label"].strip():
            logger.warning(f"left out: {row.place}: the label is empty")
        else:
            rows.append(row)
    if not rows and not unlabelled:
        raise InputError(f"{path} has no labelled posts; write one a row, with a text and a label")
    given = [row.extras.get("label", UNLABELLED) for row in rows]
    labels = name_classes(path, given, normal_label=normal_label, partial=unlabelled or one_class)
    if one_class and NORMAL not in labels:
        logger.warning(
            f"{path}: every post is taken as harmful; if {labels[0]!r} is not, name it with "
            "--normal-label"
        )
    return [LabelledRow(_example(row, label), row) for row, label in zip(rows, labels, strict=True)]


def name_classes(
    path: str | Path, labels: Sequence[str], *, normal_label: str | None, partial: bool = False
) -> list[str]:
    """The labels with one spelling a class, and `normal` for the harmless ones.

    `partial` labels may lack the harmless class, or the harmful ones.
    """
    # "Spam" and "spam " are one class, under the spelling that comes first.
    classes = {_key(label): _tidy(label) for label in reversed(labels) if label.strip()}
    if not (0 if partial else 2) <= len(classes) <= MOST_CLASSES:
        fix = "add posts of another class, or " if len(classes) == 1 else ""
        raise InputError(
            f"{path}: the label column holds {len(classes)} different labels, where 2 to "
            f"{MOST_CLASSES} are needed; {fix}name the right column with --label-column"
        )
    classes |= {label: label for label in LABELS if label in classes}
    if partial and (len(classes) < 2 or all(map(_HARMFUL.fullmatch, classes))):
        named = "0" if normal_label is None else _key(normal_label)
        harmless = {each for each in classes if each == named or _HARMLESS.fullmatch(each)}
    else:
        harmless = _harmless_classes(path, classes, normal_label)
    if len(harmless) == len(classes) and not partial:
        fix = "add harmful posts, or name the only harmless label with --normal-label"
        if normal_label is not None:
            fix = f"{NORMAL!r} always is, so rename that label or leave out --normal-label"
        raise InputError(f"{path}: all the labels, {sorted(classes)}, are taken as harmless; {fix}")
    classes |= dict.fromkeys(harmless, NORMAL)
    return [classes.get(_key(label), UNLABELLED) for label in labels]


def _tidy(label: str) -> str:
    """A table with an empty cell often saves its whole numbers as `1.0`."""
    return re.sub(r"(?<=\d)[.,]0+$", "", label.strip())


def _key(label: str) -> str:
    key = _tidy(unicodedata.normalize("NFKC", label)).casefold()
    return key.rstrip(".") or key


def _harmless_classes(path: str | Path, classes: Collection[str], named: str | None) -> set[str]:
    if named is not None:
        if _key(named) not in classes:
            raise InputError(
                f"{path}: no post has the label {named!r}; "
                f"give --normal-label one of {sorted(classes)}"
            )
        return {_key(named), NORMAL}.intersection(classes)
    # Of three or more numbers, 0 is as often the worst class as the harmless one.
    if set(classes) == {"0", "1"}:
        return {"0"}
    negated = {label: found[1] for label in classes if (found := _NEGATED.fullmatch(label))}
    sure = {each for each in classes if _HARMLESS.fullmatch(each) or negated.get(each) in classes}
    # A label such as "not sure" is taken as harmless only where no other could be.
    possible = sure | set(negated)
    if NORMAL in classes or (sure and sure == possible):
        return sure
    if len(possible) != 1:
        raise InputError(
            f"{path}: cannot tell which label is the harmless class; name one of "
            f"{sorted(classes)} with --normal-label"
        )
    return possible


def _example(row: Row, label: str) -> Example:
    text, extras = row.post.text, row.extras
    split = SPLIT_NAMES.get(_key(extras.get("split", "")))
    if split is None:
        raise InputError(f"{row.place}: {extras['split']!r} is no split; use train, val or test")
    targets = None
    if "targets" in extras:
        targets = dict.fromkeys(_items(extras["targets"].casefold(), ",;|"), 1.0)
    rationale: dict[Span, float] = {}
    for phrase in _items(extras.get("rationale", ""), ";|"):
        places = list(_whole_words(phrase).finditer(text))
        if not places:
            logger.warning(f"{row.place}: the rationale {phrase!r} is not in the post")
        rationale |= {Span(*place.span()): 1.0 for place in places}
    return Example(text, {Vote({label}): 1}, split, targets, rationale or None)


@lru_cache(maxsize=20_000)  # `re` keeps too few for a large file's phrases
def _whole_words(phrase: str) -> re.Pattern[str]:
    words = r"\s+".join(map(re.escape, phrase.split()))
    return re.compile(rf"(?<!\w){words}(?!\w)", re.IGNORECASE)


def _items(cell: str, separators: str) -> list[str]:
    """The items of a cell, which JSON and Parquet give as a list: `["a", "b"]`."""
    if cell.startswith("[") and cell.endswith("]"):
        with suppress(ValueError, RecursionError):
            return [item for value in json.loads(cell) if (item := as_text(value).strip())]
        cell, separators = cell[1:-1], ","
    parts = map(str.strip, re.split(f"[{separators}]", cell))
    return [item for part in parts if (item := part.strip(" \t\"'"))]
