"""Finds the header row of a table, and the wanted columns in it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from whyflag.corpora.rows import ID, TEXT
from whyflag.errors import InputError

TEXT_NAMES = (
    *("text", "post", "comment", "message", "tweet", "body", "content", "sentence", "review"),
    *("texts", "posts", "comments", "messages", "tweets", "full_text", "selftext", "test_case"),
    *("post_text", "comment_text", "message_text", "tweet_text", "review_text"),
    *("post_body", "comment_body", "message_body", "post_content"),
)
ID_NAMES = (
    *("id", "comment_id", "post_id", "message_id", "tweet_id", "text_id", "review_id"),
    *("case_id", "row_id", "uuid"),
)

_MAX_TITLE_ROWS = 30
_MAX_NAMES_SHOWN = 30
# How far below a lone "Comments" a fuller header may stand and show it to be a title.
_TITLE_REACH = 4


@dataclass(frozen=True, slots=True)
class Column:
    """A column to look for under its obvious `names`, best first, or the user's `override`."""

    names: Sequence[str]
    required: bool = False
    override: str | None = None


# Keyed by the word in the column's option: "label" is chosen with --label-column.
Columns = Mapping[str, Column]


class ColumnError(InputError):
    """A needed column is missing, or several could be meant."""


def locate(header: Sequence[str], columns: Columns) -> dict[str, int]:
    """The position of each wanted column that the header has."""
    positions = {}
    for key, column in columns.items():
        found = _candidates(header, column)
        # Between `post` and `comment` nothing is obvious, but `text` beats both.
        if key == TEXT and len(found) > 1:
            found = [index for index in found if _plain(header[index]) == TEXT] or found
            if len(found) > 1:
                rivals = _listed([header[index] for index in found])
                raise ColumnError(
                    f"the posts could be in any of the columns {rivals}; "
                    "choose one with --text-column, or rename the others"
                )
        if found:
            positions[key] = found[0]
        elif column.required or column.override is not None:
            named = f"obvious {key} column"
            if column.override is not None:
                named = f"column named {column.override!r}"
            raise ColumnError(
                f"there is no {named}; the columns are {_listed(header)}. "
                f"Choose one with --{key}-column"
            )
    return positions


def has_column(header: Sequence[str], column: Column) -> bool:
    return bool(_candidates(header, column))


def find_header(rows: Iterable[Sequence[str]], columns: Columns) -> int | None:
    """The index of the header among the top rows, reading no further than needed.

    Where no row names the text column it is the fullest row, whose names `locate` then offers to
    the user. None means that every row is blank.
    """
    text = columns[TEXT]
    surest = Column([TEXT], override=text.override)
    lone: int | None = None
    fullest: int | None = None
    most = 0
    cells = ([cell for cell in row if cell.strip()] for row in rows)
    top = ((index, filled) for index, filled in enumerate(cells) if filled)
    for seen, (index, filled) in enumerate(top, 1):
        fuller = len(filled) > most
        if len(filled) == 1:
            if lone is None and has_column(filled, surest):
                return index
            if fuller and has_column(filled, text):
                lone = index
        elif has_column(filled, text):
            # A row of data can hold the word "message" too, so a header needs more to show.
            stands_out = fuller and (lone is None or has_column(filled, surest))
            if has_column(filled, columns[ID]):
                return index
            if stands_out:
                return _surer_header(top, columns) or index
        if fuller:
            fullest, most = index, len(filled)
        if seen > (_MAX_TITLE_ROWS if lone is None else _TITLE_REACH):
            break
    return fullest if lone is None else lone


def _surer_header(below: Iterable[tuple[int, list[str]]], columns: Columns) -> int | None:
    """The next full row, if it names both text and id: "Report,Comments" was then a title."""
    for index, filled in islice(below, _TITLE_REACH):
        if len(filled) > 1:
            return index if all(has_column(filled, columns[key]) for key in (TEXT, ID)) else None
    return None


def _candidates(header: Sequence[str], column: Column) -> list[int]:
    if column.override in header:
        return [index for index, name in enumerate(header) if name == column.override]
    plain = [_plain(name) for name in header]
    names = column.names if column.override is None else [column.override]
    wanted = dict.fromkeys(map(_plain, names))
    return [index for name in wanted for index, found in enumerate(plain) if name and found == name]


def _plain(name: str) -> str:
    """`Comment Text`, `comment_text` and `commentText` are one name."""
    return re.sub(r"[\s_\-:*\ufeff\u200b]", "", name[:200]).casefold()


def _listed(names: Sequence[str]) -> str:
    shown = [repr(name[:40]) for name in names if name.strip()]
    return ", ".join(shown[:_MAX_NAMES_SHOWN]) + (", ..." if shown[_MAX_NAMES_SHOWN:] else "")
