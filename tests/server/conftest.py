"""Real servers on loopback, in a thread or as the `whyflag serve` command."""

import http.client
import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing, contextmanager
from typing import Any, NamedTuple

import numpy as np
import pytest

from whyflag import Detector
from whyflag.server.app import create_app
from whyflag.server.running import listen, web_server

PATIENCE = 60


class Reply(NamedTuple):
    status: int
    headers: Any
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def message(self):
        return self.json["error"]["message"]


class Client:
    def __init__(self, port):
        self.port = port
        self.url = f"http://127.0.0.1:{port}"

    def request(self, method, path, body=None, headers=None):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, PATIENCE)) as connection:
            connection.request(method, path, body, headers or {})
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read())

    def get(self, path, headers=None):
        return self.request("GET", path, None, headers)

    def post(self, path, body, headers=None):
        return self.request("POST", path, json.dumps(body) if type(body) is dict else body, headers)

    def check(self, text):
        return self.post("/v1/check", {"text": text})

    def analyze(self, text, *attributes, query="", **more):
        asked = {name: {} for name in attributes or ["TOXICITY"]}
        body = {"comment": {"text": text}, "requestedAttributes": asked, **more}
        return self.post(f"/v1alpha1/comments:analyze{query}", body)

    def metric(self, series):
        found = re.search(rf"^{re.escape(series)} (\S+)", self.get("/metrics").body.decode(), re.M)
        return float(found[1]) if found else 0

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), PATIENCE)

    @staticmethod
    def read_reply(connection):
        with closing(http.client.HTTPResponse(connection)) as reply:
            reply.begin()
            return Reply(reply.status, reply.headers, reply.read())


class HeldModel:
    """Finds every post normal. It waits for `release` on one with "hold", and fails on "fail"."""

    name, labels, threshold, own_methods = "held", ("rude", "normal"), 0.5, ()

    def __init__(self):
        self.entered, self.release = threading.Event(), threading.Event()

    def predict_proba(self, texts):
        for text in texts:
            if "fail" in text:
                raise ValueError(text)
            if "hold" in text:
                self.entered.set()
                self.release.wait(PATIENCE)
        return np.tile([0.25, 0.75], (len(texts), 1))


def _wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def _serving(detector, **options):
    with listen("127.0.0.1", 0, key=None) as listener:
        client = Client(listener.getsockname()[1])
        server = web_server(create_app(detector, **options))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield client
        finally:
            server.should_exit = True
            thread.join(PATIENCE)


@pytest.fixture
def wait_until():
    return _wait_until


@pytest.fixture(scope="session")
def detector():
    return Detector.load(threads=1)


@pytest.fixture(scope="module")
def client(detector):
    with _serving(detector, threads=2) as running:
        yield running


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda detector, **options: stack.enter_context(_serving(detector, **options))


@pytest.fixture
def held(serve):
    model = HeldModel()
    yield model
    model.release.set()


@pytest.fixture
def write_rules(tmp_path):
    def write(word, label="hate", name="rules.toml"):
        path = tmp_path / name
        path.write_text(
            f'version = 1\n[[rule]]\nname = "{word}"\nlabel = "{label}"\nmatch = ["{word}"]\n'
        )
        return path

    return write


@pytest.fixture
def command():
    """Starts `whyflag serve` on a free port, and gives its process and a client."""
    started = []

    def start(*arguments, **variables):
        environment = {k: v for k, v in os.environ.items() if k != "WHYFLAG_API_KEY"} | variables
        program = [sys.executable, "-c", "from whyflag.cli.main import main; main()"]
        process = subprocess.Popen(
            [*program, "serve", "--port", "0", *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=environment,
        )
        started.append(process)
        banner = process.stdout.readline()
        found = re.search(r"http://127\.0\.0\.1:(\d+)", banner)
        assert found, banner
        return process, Client(int(found[1]))

    yield start
    for process in started:
        process.kill()
        process.wait()
        process.stdout.close()
