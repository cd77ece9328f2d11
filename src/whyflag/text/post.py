"""The post: text exactly as given, which every span points into."""

from dataclasses import dataclass
from typing import NamedTuple

from whyflag.errors import InputError

MAX_POST_BYTES = 1_000_000


class Span(NamedTuple):
    """A stretch of a post in code points, so that `text[start:end]` is its text."""

    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Post:
    text: str
    id: str | None = None


def refuse_oversized(text: str) -> None:
    """Raise `InputError` for a text over the size limit."""
    # No character takes more than four bytes, so short texts need no encoding.
    if len(text) * 4 > MAX_POST_BYTES and len(text.encode(errors="replace")) > MAX_POST_BYTES:
        raise InputError("the post is over the limit of 1 MB; split it into smaller posts")
