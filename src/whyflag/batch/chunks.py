"""Gathers rows into chunks on a thread of its own, so that a quiet pipe holds up no decision."""

from collections.abc import Iterable
from threading import Condition, Thread

from whyflag.corpora.rows import BadRow
from whyflag.text.post import Post

CHUNK_ROWS = 1000
CHUNK_CHARS = 250_000

# Each row comes with the name of its file.
Chunk = list[tuple[str, Post | BadRow]]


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
        return len(self._chunk) >= CHUNK_ROWS or self._chars >= CHUNK_CHARS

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
