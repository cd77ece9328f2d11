"""What every reader of users' files yields, and the checks that every row must pass."""

import datetime
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from whyflag.errors import InputError
from whyflag.text.post import Post, refuse_oversized

TEXT = "text"
ID = "id"
TOO_LONG = "the row is over the limit of 1 MB a post; split it into smaller posts"

_SURROGATE = re.compile("[\ud800-\udfff]")
_MAX_BAD_ID_CHARS = 200


@dataclass(frozen=True, slots=True)
class Row:
    """A post, where it stands ("posts.csv, line 7"), and the further columns that the file has."""

    post: Post
    place: str
    extras: dict[str, str]


@dataclass(frozen=True, slots=True)
class BadRow:
    """A row that gives no post."""

    id: str
    place: str
    problem: str

    @property
    def error(self) -> str:
        return f"{self.place}: {self.problem}"

    def to_dict(self) -> dict[str, str]:
        return {"id": self.id, "error": self.error}


@dataclass(frozen=True, slots=True)
class RawRow:
    """The wanted cells of a row as one format found them, and what was wrong with it, if any."""

    place: str
    cells: Mapping[str, object] = field(default_factory=dict)
    problem: str | None = None


def check_rows(name: str, raw_rows: Iterable[RawRow]) -> Iterator[Row | BadRow]:
    """Number the rows of the file `name`, and sort out those that give no post."""
    for number, raw in enumerate(raw_rows, 1):
        place = f"{name}, {raw.place}"
        cells = {key: as_text(value) for key, value in raw.cells.items()}
        problem = raw.problem or _problem(raw.cells[TEXT], cells)
        post_id = cells.pop(ID, str(number))
        if problem:
            yield BadRow(_SURROGATE.sub("\ufffd", post_id[:_MAX_BAD_ID_CHARS]), place, problem)
        else:
            yield Row(Post(cells.pop(TEXT), post_id), place, cells)


def _problem(text: object, cells: dict[str, str]) -> str | None:
    if not isinstance(text, str | bytes | None):
        return f"the post is {cells[TEXT][:40]!r}, which is not text; store it as a string"
    try:
        refuse_oversized(cells[TEXT])
    except InputError as error:
        return str(error)
    for key, value in cells.items():
        if _SURROGATE.search(value):
            return f"the {key} holds a broken character; retype it, and save the file as UTF-8"
    return None


def as_text(value: object) -> str:
    """A cell as a person would type it. Lists and objects come as JSON."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bytes():
            return value.decode(errors="surrogateescape")
        case float() if value.is_integer():
            return str(int(value))  # Spreadsheets hold 7 as 7.0.
        case bool() | list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
        case datetime.date() | datetime.time():
            return value.isoformat()
        case _:
            return str(value)
