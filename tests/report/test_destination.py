import os

import pytest

from whyflag.errors import InputError
from whyflag.report.destination import open_destination


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), open_destination(path) as out:
        out.write(b"half")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_permissions_are_the_usual_ones_or_those_of_the_old_file(tmp_path):
    usual, new, private = (tmp_path / name for name in ("usual", "new", "private"))
    usual.touch()
    private.touch(0o600)
    for path in (new, private):
        with open_destination(path) as out:
            out.write(b"whole")
    assert new.stat().st_mode == usual.stat().st_mode
    assert (private.stat().st_mode & 0o777, private.read_text()) == (0o600, "whole")


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_under_another_name_is_refused(tmp_path, link):
    posts = tmp_path / "posts.csv"
    posts.touch()
    link(posts, tmp_path / "out.csv")
    with pytest.raises(InputError, match="also the input"):
        open_destination(tmp_path / "out.csv", [posts]).__enter__()


@pytest.mark.parametrize("name", ["no-folder/out.csv", "."])
def test_a_place_that_cannot_be_written_is_named(tmp_path, name):
    with pytest.raises(InputError, match="cannot write here"):
        open_destination(tmp_path / name).__enter__()


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    with open_destination(pipe) as out:
        out.write(b"whole")
    assert (os.read(reader, 9), pipe.is_fifo()) == (b"whole", True)
    os.close(reader)
