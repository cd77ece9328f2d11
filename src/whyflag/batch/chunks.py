"""Gathers rows into chunks on a thread of its own, so that a quiet pipe holds up no decision."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from threading import Condition, Thread

from whyflag.corpora.rows import BadRow
from whyflag.text.post import Post

CHUNK_ROWS = 1000
CHUNK_CHARS = 250_000
# A scan's workers end together only if its chunks are short: a quarter of a second or so.
SCAN_ROWS = 250
SCAN_CHARS = 50_000
# Only posts of one length share a pass of the network, so a long chunk costs less for each post.
CHUNKS_JOINED = 4

# Each row comes with the name of its file.
Chunk = list[tuple[str, Post | BadRow]]


def is_full(rows: int, chars: int) -> bool:
    return rows >= SCAN_ROWS or chars >= SCAN_CHARS


def is_full_chunk(chunk: Chunk) -> bool:
    return is_full(len(chunk), sum(len(row.text) for _, row in chunk if isinstance(row, Post)))


def join_in_the_middle(chunks: Iterable[Chunk], spare: Callable[[], int]) -> Iterator[Chunk]:
    """Long chunks, but for the `spare` first and last, so that workers start and end together.

    A chunk that is not full shows a quiet stream, and then nothing is held back.
    """
    held: deque[Chunk] = deque()
    for number, chunk in enumerate(chunks):
        held.append(chunk)
        if number < spare() or not is_full_chunk(chunk):
            while held:
                yield held.popleft()
        elif len(held) >= spare() + CHUNKS_JOINED:
            yield [row for _ in range(CHUNKS_JOINED) for row in held.popleft()]
    yield from held


def pack_chunk(chunk: Chunk) -> bytes:
    """A chunk as it travels to another process."""
    rows = [
        (file, row.text, row.id)
        if isinstance(row, Post)
        else (file, row.id, row.place, row.problem)
        for file, row in chunk
    ]
    return json.dumps(rows).encode()


def unpack_chunk(packed: bytes) -> Chunk:
    return [
        (file, Post(*fields) if len(fields) == 2 else BadRow(*fields))
        for file, *fields in json.loads(packed)
    ]


class ChunkReader:
    """Reads at most one chunk ahead of whoever takes them."""

    def __init__(self, rows: Iterable[tuple[str, Post | BadRow]]) -> None:
        self.failure: BaseException | None = None
        self._chunk: Chunk = []
        self._chars = 0
        self._ended = False
        self._changed = Condition()
        # A daemon, because nothing can interrupt a read from a pipe.
        self._thread = Thread(target=self._fill, args=[rows], daemon=True)
        self._thread.start()

    def take(self, patience: float) -> Chunk | None:
        """A full chunk, or whatever has come after `patience` seconds. None at the end."""
        with self._changed:
            self._changed.wait_for(lambda: self._ended or self._full(), patience)
            chunk, self._chunk, self._chars = self._chunk, [], 0
            self._changed.notify_all()
            return None if self._ended and not chunk else chunk

    def close(self) -> None:
        self._end()
        self._thread.join(0.2)

    def _full(self) -> bool:
        return is_full(len(self._chunk), self._chars)

    def _end(self) -> None:
        with self._changed:
            self._ended = True
            self._changed.notify_all()

    def _fill(self, rows: Iterable[tuple[str, Post | BadRow]]) -> None:
        try:
            for file, row in rows:
                with self._changed:
                    self._chunk.append((file, row))
                    self._chars += len(row.text) if isinstance(row, Post) else 0
                    if self._full():
                        self._changed.notify_all()
                        self._changed.wait_for(lambda: self._ended or not self._full())
                    if self._ended:
                        return
        except BaseException as error:
            self.failure = error
        finally:
            self._end()
