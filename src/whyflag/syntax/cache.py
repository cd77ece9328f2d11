"""Keeps the parses of a corpus on disk, by the text's content and the parser's version.

The cache holds the posts' words, so it is for corpora only: the detector never uses it. SQLite's
transactions keep it whole when two processes write at once or one is killed.
"""

import hashlib
import json
import logging
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path

from whyflag.syntax.tree import ParsedPost, Parser, Sentence, Word
from whyflag.text.post import Post
from whyflag.user_cache import cache_folder

logger = logging.getLogger(__name__)

_LAYOUT = 1
# Under the oldest SQLite's limit on variables, and all the work that a killed run loses.
_POSTS_AT_ONCE = 900
_SECONDS_TO_WAIT = 30


class CachedParser:
    """A `Parser` that asks another only about texts that it has not seen.

    A cache that cannot be used costs time and a warning, never a result.
    """

    def __init__(self, parser: Parser, folder: Path | None = None) -> None:
        self._parser = parser
        name = hashlib.sha256(f"{_LAYOUT} {parser.version}".encode()).hexdigest()[:16]
        self.path = (folder or cache_folder() / "parses") / f"{name}.sqlite"
        self._warned = False

    @property
    def version(self) -> str:
        return self._parser.version

    def parse(self, posts: Iterable[Post]) -> Iterator[ParsedPost]:
        remaining = iter(posts)
        while group := list(islice(remaining, _POSTS_AT_ONCE)):
            keys = [_key(post.text) for post in group]
            known = self._load(keys)
            missing = {key: post for key, post in zip(keys, group, strict=True) if key not in known}
            if missing:
                parses = zip(missing, self._parser.parse(missing.values()), strict=True)
                new = {key: parsed.sentences for key, parsed in parses}
                self._store(new)
                known |= new
            for key, post in zip(keys, group, strict=True):
                yield ParsedPost(post.text, known[key], post.id)

    def _load(self, keys: list[bytes]) -> dict[bytes, tuple[Sentence, ...]]:
        known = {}
        with self._tolerating_faults(), closing(self._connect()) as database:
            query = f"SELECT key, parse FROM parses WHERE key IN ({','.join('?' * len(keys))})"
            for key, stored in database.execute(query, keys).fetchall():
                # A damaged entry is parsed again and replaced.
                with suppress(ValueError, TypeError):
                    known[key] = tuple(
                        Sentence(tuple(map(Word._make, zip(*columns, strict=True))), name)
                        for name, columns in json.loads(stored)
                    )
        return known

    def _store(self, parses: dict[bytes, tuple[Sentence, ...]]) -> None:
        rows = [(key, _serialise(sentences)) for key, sentences in parses.items()]
        with self._tolerating_faults(), closing(self._connect()) as database, database:
            database.executemany("INSERT OR REPLACE INTO parses VALUES (?, ?)", rows)

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = sqlite3.connect(self.path, timeout=_SECONDS_TO_WAIT)
        try:
            database.execute("CREATE TABLE IF NOT EXISTS parses (key BLOB PRIMARY KEY, parse BLOB)")
        except sqlite3.Error:
            database.close()
            raise
        return database

    @contextmanager
    def _tolerating_faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            if not self._warned:
                logger.warning(
                    f"cannot use the parse cache {self.path} ({error}), so parsing afresh; "
                    "delete it, or set XDG_CACHE_HOME to a folder that you can write to"
                )
            self._warned = True


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()


def _serialise(sentences: tuple[Sentence, ...]) -> bytes:
    # By column: a few long lists load faster than a list for each word.
    columns = [(name, list(zip(*words, strict=True))) for words, name in sentences]
    return json.dumps(columns, separators=(",", ":")).encode()
