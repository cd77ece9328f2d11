import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from whyflag.syntax.cache import CachedParser
from whyflag.syntax.tree import ParsedPost, Sentence, Word
from whyflag.text.post import Post

POSTS = [Post("a", "1"), Post("\ud800é", "2"), Post("a", "3"), Post("", "4")]


class WholeText:
    """A parser that takes a post for one word, and notes what it was asked."""

    def __init__(self, version="1"):
        self.version = version
        self.asked = []

    def parse(self, posts):
        for post in posts:
            self.asked.append(post.text)
            word = Word(post.text, post.text, "X", 0, "root", 0, len(post.text))
            yield ParsedPost(post.text, (Sentence((word,)),) if post.text else (), post.id)


def asked_about(posts, version="1"):
    parser = WholeText(version)
    assert list(CachedParser(parser).parse(posts)) == list(WholeText().parse(posts))
    return parser.asked


@pytest.fixture(autouse=True)
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return CachedParser(WholeText()).path


def test_each_text_is_parsed_once_for_each_version(tmp_path):
    assert asked_about(POSTS) == ["a", "\ud800é", ""]
    assert asked_about([*POSTS, Post("b")]) == ["b"]
    assert asked_about(POSTS[:1], version="2") == ["a"]
    assert len(list((tmp_path / "whyflag" / "parses").iterdir())) == 2


def test_a_damaged_entry_is_replaced(path):
    asked_about(POSTS[:1])
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE parses SET parse = '[[null, [[1]]]]'")
    assert (asked_about(POSTS[:1]), asked_about(POSTS[:1])) == (["a"], [])


def test_a_damaged_file_costs_one_warning(path, caplog):
    path.parent.mkdir(parents=True)
    path.write_text("not a database" * 100)
    assert asked_about(POSTS[:1]) == ["a"]
    assert [str(path) in message for message in caplog.messages] == [True]


def test_a_writer_that_dies_leaves_the_cache_as_it_was(path):
    asked_about(POSTS)
    code = (
        "import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1]);"
        "db.execute('PRAGMA cache_size = 1');"
        "db.execute('UPDATE parses SET parse = zeroblob(100000)'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", code, path], check=True)
    assert asked_about(POSTS) == []


def test_two_processes_fill_one_cache():
    code = (
        "import runpy, sys; test = runpy.run_path(sys.argv[1]);"
        "test['asked_about']([test['Post'](str(n)) for n in range(5000)])"
    )
    command = [sys.executable, "-c", code, __file__]
    writers = [subprocess.Popen(command, stderr=subprocess.PIPE) for _ in range(2)]
    assert [writer.communicate()[1] for writer in writers] == [b"", b""]
    assert asked_about([Post(str(n)) for n in range(5000)]) == []
