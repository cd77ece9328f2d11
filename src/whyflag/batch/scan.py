"""Scores the rows of many files on several threads, and gives the results in order."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

from whyflag.batch.chunks import Chunk, ChunkReader
from whyflag.batch.results import Result
from whyflag.corpora.posts import STDIN, BadRow, read_posts, source_name
from whyflag.decision import Decision
from whyflag.errors import InputError, ModelError
from whyflag.text.post import Post

_PATIENCE_SECONDS = 0.05


class Checker(Protocol):
    """The part of `Detector` that a scan uses. It is called from several threads at once."""

    def check_each(self, posts: Iterable[Post], /) -> Iterator[Decision | InputError]: ...


def read_files(
    paths: Sequence[str | Path],
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    input_format: str | None = None,
) -> Iterator[tuple[str, Post | BadRow]]:
    """The rows of each file in turn, with the file's name."""
    options = {"text_column": text_column, "id_column": id_column, "input_format": input_format}
    if list(map(str, paths)).count(STDIN) > 1:
        raise InputError("standard input can be read only once; give a single -")
    # A wrong name or column in the last file should not come to light an hour into the job.
    for path in paths[1:]:
        is_stream = str(path) == STDIN or Path(path).is_fifo() or Path(path).is_char_device()
        if not is_stream:
            next(read_posts(path, **options), None)
    named = [(source_name(path), path) for path in paths]
    return ((name, row) for name, path in named for row in read_posts(path, **options))


def scan_rows(
    detector: Checker, rows: Iterable[tuple[str, Post | BadRow]], *, workers: int = 1
) -> Generator[list[Result], None, None]:
    """Yield a result for every row, in order, a chunk at a time. Close it to stop early.

    Workers are threads that share the one model, which runs outside Python's lock; so load the
    detector with `threads=1`. A thread starts only when there is a chunk for it.
    """
    reader = ChunkReader(rows)
    pool = ThreadPoolExecutor(workers)
    running: deque[Future[list[Result]]] = deque()
    try:
        while (chunk := reader.take(_PATIENCE_SECONDS)) is not None:
            if chunk:
                running.append(pool.submit(score_chunk, detector, chunk))
            while running and (running[0].done() or len(running) >= 2 * workers):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
        if reader.failure:
            raise reader.failure
    finally:
        reader.close()
        pool.shutdown(wait=False, cancel_futures=True)


def score_chunk(detector: Checker, chunk: Chunk) -> list[Result]:
    """One worker's job. It reads and writes nothing, so any executor can run it."""
    posts = [row for _, row in chunk if isinstance(row, Post)]
    try:
        outcomes = iter(list(detector.check_each(posts)))
    except Exception as error:
        file, first = chunk[0]
        raise ModelError(
            f"{file}: the model failed on the {len(chunk):,} rows from id {first.id!r} on "
            f"({type(error).__name__}: {error}); if memory ran out, use fewer --workers"
        ) from error
    return [
        _result(file, row, next(outcomes)) if isinstance(row, Post) else Result(file, "", row)
        for file, row in chunk
    ]


def _result(file: str, post: Post, outcome: Decision | InputError) -> Result:
    if isinstance(outcome, Decision):
        return Result(file, post.text, outcome)
    return Result(file, "", BadRow(post.id or "", file, str(outcome)))
