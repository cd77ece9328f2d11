import csv
import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from whyflag.corpora.corpus import read_corpus
from whyflag.syntax.inputs import is_graph_file
from whyflag.workbench.app import create_app
from whyflag.workbench.corpus import Corpus
from whyflag.workbench.drafts import Draft, seal
from whyflag.workbench.launch import EXAMPLE
from whyflag.workbench.startup import Startup
from whyflag.workbench.workspace import Files, Workspace


@pytest.fixture(scope="session")
def parse_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def _own_folders(monkeypatch, parse_cache, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(parse_cache))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def example():
    return EXAMPLE / "posts.csv"


@pytest.fixture(scope="session")
def example_rows(example):
    with example.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.fixture
def rules(tmp_path):
    """The example's rule file."""
    path = tmp_path / "rules.toml"
    path.write_bytes((EXAMPLE / "rules.toml").read_bytes())
    return path


@pytest.fixture
def table(tmp_path):
    """Writes rows, given as dicts, to a CSV file."""

    def write(rows, name="posts.csv"):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as stream:
            writer = csv.DictWriter(stream, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return tmp_path / name

    return write


@dataclass
class Bench:
    """A workbench without a browser."""

    client: TestClient
    space: Workspace

    def get(self, path, status=200):
        response = self.client.get(path)
        assert response.status_code == status, response.text
        return response.text

    def post(self, path, status=200, **body):
        response = self.client.post(path, json=body)
        assert response.status_code == status, response.text
        return response.json() if "json" in response.headers["content-type"] else response.text

    def key(self, text):
        return next(
            self.space.keys[at] for at, p in enumerate(self.space.posts) if text in p.post.text
        )

    def rule(self, name):
        return self.space.state().outcome.found(name).rule

    def seen(self, name):
        return {"name": name, "seen": seal(self.rule(name))}

    def draft(self, original, **changes):
        return Draft.of(self.rule(original), saved=True).model_dump() | changes

    def save(self, status=200, **draft):
        return self.post("/api/rules/save", status, draft={"label": "hate"} | draft)

    def step(self, name="undo"):
        return re.search(rf'/api/{name}" data-body=\'{{"step": "(\w+)"', self.get("/"))[1]


@pytest.fixture
def bench(example, rules):
    def start(corpus: Path = example, rule_file: Path = rules):
        if is_graph_file(corpus):
            posts = Corpus.of_graphs(corpus)
        else:
            posts = Corpus.of(corpus.name, read_corpus(corpus, unlabelled=True))
        startup = Startup(posts, Files(rule_file), annotator="sam")
        startup.run()
        assert startup.error is None
        client = TestClient(create_app(startup), base_url="http://127.0.0.1:8765")
        return Bench(client, startup.workspace())

    return start
