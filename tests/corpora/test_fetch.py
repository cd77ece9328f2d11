"""Downloads, from a server of the test's own on the loopback address."""

import hashlib
import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from whyflag.corpora.public.fetch import fetch_corpus
from whyflag.corpora.public.origins import ORIGINS, Origin
from whyflag.errors import InputError

CONTENT = b"text,label\nhello,normal\n"


@pytest.fixture
def served(tmp_path):
    path = tmp_path / "site/ann/posts/abc123/data/posts.csv"
    path.parent.mkdir(parents=True)
    path.write_bytes(CONTENT)
    return path


@pytest.fixture
def fetch(tmp_path, monkeypatch, served):
    origin = Origin("ann/posts", "abc123", {"data/posts.csv": hashlib.sha256(CONTENT).hexdigest()})
    monkeypatch.setitem(ORIGINS, "edos", (origin,))
    monkeypatch.delenv("WHYFLAG_DATA", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield partial(fetch_corpus, mirror=f"http://127.0.0.1:{server.server_port}")
        server.shutdown()


def test_a_corpus_is_fetched_into_the_cache_once(fetch, served, tmp_path):
    folder = fetch("edos")
    served.unlink()
    assert fetch("edos") == folder == tmp_path / "cache/whyflag/data/edos"
    assert [path.read_bytes() for path in folder.iterdir()] == [CONTENT]


def test_a_wrong_or_missing_file_leaves_nothing(fetch, served, tmp_path):
    served.write_bytes(CONTENT[:-3])
    with pytest.raises(InputError, match="wrong checksum"):
        fetch("edos")
    served.unlink()
    with pytest.raises(InputError, match=r"cannot fetch.*404"):
        fetch("edos")
    assert not (tmp_path / "cache").exists()


def test_a_changed_file_is_replaced_only_if_asked(fetch):
    path = fetch("edos") / "posts.csv"
    path.write_text("my edits")
    with pytest.raises(InputError, match="--overwrite"):
        fetch("edos")
    assert path.read_text() == "my edits"
    fetch("edos", overwrite=True)
    assert path.read_bytes() == CONTENT


@pytest.mark.parametrize(("name", "advice"), [("stormfront", "clone"), ("nope", "choose from")])
def test_what_cannot_be_fetched_says_how_to_get_it(fetch, name, advice):
    with pytest.raises(InputError, match=advice):
        fetch(name)


@pytest.mark.skipif(not os.environ.get("WHYFLAG_DATA"), reason="WHYFLAG_DATA is not set")
@pytest.mark.parametrize("name", ["hatexplain", "davidson2017", "hasoc", "dixon2018"])
def test_the_pins_are_those_of_the_files_that_the_readers_use(name):
    for origin in ORIGINS[name]:
        for source, checksum in origin.files.items():
            path = Path(os.environ["WHYFLAG_DATA"], name, Path(source).name)
            assert hashlib.sha256(path.read_bytes()).hexdigest() == checksum
