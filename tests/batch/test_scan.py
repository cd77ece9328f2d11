import itertools
import threading

import pytest

from whyflag.batch.chunks import SCAN_CHARS, SCAN_ROWS, join_in_the_middle
from whyflag.batch.scan import read_files, scan_rows
from whyflag.corpora.posts import BadRow
from whyflag.decision import Decision
from whyflag.errors import InputError, ModelError
from whyflag.text.post import Post


class Echo:
    def check_each(self, posts):
        for post in posts:
            yield Decision(id=post.id, label="normal", scores={}, reason=post.text, model="echo")


@pytest.mark.parametrize("workers", [1, 3])
def test_every_row_comes_once_and_in_order(workers):
    rows = [Post(f"p{n}", str(n)) if n % 7 else BadRow(str(n), "", "") for n in range(4500)]
    chunks = scan_rows(Echo(), (("f", row) for row in rows), workers=workers)
    results = [result for chunk in chunks for result in chunk]
    assert [result.outcome.id for result in results] == [row.id for row in rows]
    assert all(r.outcome.reason == r.text for r in results if isinstance(r.outcome, Decision))


@pytest.mark.parametrize(
    ("text", "per_chunk"), [("a", SCAN_ROWS), ("a" * SCAN_CHARS, 1)], ids=[0, 1]
)
def test_look_ahead_is_bounded(text, per_chunk):
    numbers = itertools.count()
    chunks = scan_rows(Echo(), (("f", Post(text, str(n))) for n in numbers), workers=2)
    next(chunks)
    chunks.close()
    # Two short chunks and two long ones in flight, two short ones held back, and one being read.
    assert next(numbers) <= 13 * per_chunk + 1


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ([1] * 5, [1] * 5),
        ([1] * 13, [1, 1, 4, 4, 1, 1, 1]),
        ([1] * 7 + [0] + [1] * 6, [1] * 7 + [0, 4, 1, 1]),
    ],
    ids=["short", "long", "paused"],
)
def test_chunks_are_long_only_in_the_middle_of_a_steady_input(given, expected):
    numbers = itertools.count()
    chunks = [[("f", Post("a", str(next(numbers)))) for _ in range(n * SCAN_ROWS)] for n in given]
    joined = list(join_in_the_middle(chunks, lambda: 2))
    assert [len(chunk) // SCAN_ROWS for chunk in joined] == expected
    assert list(itertools.chain(*joined)) == list(itertools.chain(*chunks))


def test_a_quiet_source_gets_its_decisions_at_once():
    answered = threading.Event()

    def rows():
        yield "f", Post("first", "1")
        yield "f", Post("second" if answered.wait(30) else "never answered", "2")

    chunks = scan_rows(Echo(), rows())
    assert [result.text for result in next(chunks)] == ["first"]
    answered.set()
    assert [result.text for chunk in chunks for result in chunk] == ["second"]


def test_a_failed_worker_ends_the_scan_and_says_where():
    class Failing:
        def check_each(self, posts):
            raise MemoryError

    with pytest.raises(ModelError, match=r"id '7' of posts\.csv.*MemoryError"):
        list(scan_rows(Failing(), [("posts.csv", Post("a", "7"))]))


def test_a_failed_reader_ends_the_scan_after_the_rows_it_gave():
    def rows():
        yield "f", Post("a", "1")
        raise InputError("cut short")

    chunks = scan_rows(Echo(), rows())
    assert len(next(chunks)) == 1
    with pytest.raises(InputError, match="cut short"):
        next(chunks)


def test_a_wrong_last_file_is_refused_before_any_work(tmp_path):
    (tmp_path / "a.txt").write_text("hello\n")
    with pytest.raises(InputError, match=r"b\.txt"):
        read_files([tmp_path / "a.txt", tmp_path / "b.txt"])
