"""Which files in a folder could hold posts."""

import re
from collections.abc import Collection, Iterator

from whyflag.batch.storage import Place, identity

PARTS_SUFFIX = ".parts"

_POSTS = re.compile(r".*\.(?:csv|tsv|json|jsonl|ndjson|txt|parquet|xlsx|xls|ods)(?:\.gz)?", re.I)
# Hidden files, Excel's locks, what macOS adds to a zip, and the markers of Spark and Hadoop.
_HIDDEN = re.compile(r"(?:\.|~\$).*|__MACOSX|_SUCCESS|_temporary|_(?:common_)?metadata|_delta_log")
_ABOUT = re.compile(r"(?:readme|licen[cs]e|changelog|notice|copying)(?:\.(?:txt|md|rst))?", re.I)
# How the JSON Lines, CSV, HTML and text that a scan writes begin.
_DECISIONS = re.compile(
    rb'\{"id": "[^\n]*?", "(?:label": "[^"]*", "flagged": \w+, "scores": |error": "[^\n]*"\}\n)'
    rb'|"id","label","flagged","score_'
    rb"|<!doctype html>"
    rb"|(?:[^\n]*, )?id [^\n]*\n(?:not scored  |.*?\n\S[^\n]*  \S[^\n]*normal \d\.\d\d)",
    re.DOTALL,
)
_HEAD_BYTES = 1 << 12


def walk(folder: Place, besides: Collection[Place]) -> Iterator[Place]:
    """The visible files at any depth, in the order of their names. No link to a folder is taken."""
    entries: list[Place] = list(folder.iterdir())
    for entry in sorted(entries, key=lambda entry: entry.name):
        if _HIDDEN.fullmatch(entry.name) or _is_among(entry, besides):
            continue
        if not entry.is_dir():
            yield entry
        elif not entry.is_symlink() and not entry.name.endswith(PARTS_SUFFIX):
            yield from walk(entry, besides)


def is_named_like_posts(file: Place, *, any_suffix: bool) -> bool:
    return bool(any_suffix or _POSTS.fullmatch(file.name)) and not _ABOUT.fullmatch(file.name)


def holds_decisions(head: bytes) -> bool:
    return bool(_DECISIONS.match(head))


def head_of(file: Place) -> bytes:
    with file.open("rb") as stream:
        return stream.read(_HEAD_BYTES)


def _is_among(entry: Place, places: Collection[Place]) -> bool:
    return any(entry.name == place.name and identity(entry) == identity(place) for place in places)
