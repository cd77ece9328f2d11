"""Scores the rows of many files a chunk at a time, and gives the results in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Protocol, TypeVar

from whyflag.batch.chunks import Chunk, ChunkReader, join_in_the_middle
from whyflag.batch.inputs import Inputs, Layout
from whyflag.batch.results import Result
from whyflag.corpora.rows import BadRow
from whyflag.decision import Decision
from whyflag.errors import InputError, ModelError
from whyflag.text.post import Post

_PATIENCE_SECONDS = 0.05

Answer = TypeVar("Answer")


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
    """The rows of each file or folder in turn, with the file's name."""
    return Inputs.find(paths, Layout(text_column, id_column, input_format)).rows()


def scan_rows(
    detector: Checker, rows: Iterable[tuple[str, Post | BadRow]], *, workers: int = 1
) -> Generator[list[Result], None, None]:
    """Yield a result for every row, in order, a chunk at a time. Close it to stop early.

    Workers are threads that share the one model, which runs outside Python's lock; so load the
    detector with `threads=1`. `batch.job.scan_files` uses processes, and scales further.
    """
    pool = ThreadPoolExecutor(workers)
    try:
        yield from in_order(
            rows, lambda chunk: pool.submit(score_chunk, detector, chunk), lambda: 2 * workers
        )
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def in_order(
    rows: Iterable[tuple[str, Post | BadRow]],
    submit: Callable[[Chunk], Future[Answer]],
    most_in_flight: Callable[[], int],
) -> Generator[Answer, None, None]:
    """Hand out the rows in chunks, and yield the answers in the rows' order."""
    reader = ChunkReader(rows)
    running: deque[Future[Answer]] = deque()
    try:
        chunks = iter(lambda: reader.take(_PATIENCE_SECONDS), None)
        for chunk in join_in_the_middle(chunks, lambda: most_in_flight() // 2):
            if chunk:
                running.append(submit(chunk))
            while running and (running[0].done() or len(running) >= most_in_flight()):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
        if reader.failure:
            raise reader.failure
    finally:
        reader.close()


def score_chunk(detector: Checker, chunk: Chunk) -> list[Result]:
    """One worker's job. It reads and writes nothing, so any executor can run it."""
    posts = [row for _, row in chunk if isinstance(row, Post)]
    try:
        outcomes = iter(list(detector.check_each(posts)))
    except Exception as error:
        raise ModelError(
            f"the model failed on {describe(chunk)} ({type(error).__name__}: {error}); "
            "if memory ran out, use fewer --workers"
        ) from error
    return [
        _result(file, row, next(outcomes)) if isinstance(row, Post) else Result(file, "", row)
        for file, row in chunk
    ]


def describe(chunk: Chunk) -> str:
    file, first = chunk[0]
    return f"the {len(chunk):,} rows from id {first.id!r} of {file}"


def _result(file: str, post: Post, outcome: Decision | InputError) -> Result:
    if isinstance(outcome, Decision):
        return Result(file, post.text, outcome)
    return Result(file, "", BadRow(post.id or "", file, str(outcome)))
