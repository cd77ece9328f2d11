"""`whyflag serve` as a process."""

import json
import signal
import socket

import pytest
from typer.testing import CliRunner

from whyflag.cli.main import app


def test_it_logs_no_post_or_key_and_finishes_its_requests_on_sigterm(command, detector):
    process, client = command(WHYFLAG_API_KEY="private-key")
    text = "Private words, you idiot."
    for key, status in [("private-key", 200), ("private-guess", 400)]:
        assert client.analyze(text, query=f"?key={key}").status == status
    assert client.analyze(text, "THREAT", query="?key=private-key").status == 400
    assert client.post("/v1/check?key=private-key", '{"text": "private').status == 400
    assert client.get("/private").status == 404
    assert b"private" not in client.get("/metrics?key=private-key").body.lower()

    body = json.dumps({"text": text}).encode()
    with client.connect() as in_hand, client.connect() as idle:
        in_hand.sendall(b"POST /v1/check?key=private-key HTTP/1.1\r\nExpect: 100-continue\r\n")
        in_hand.sendall(b"Content-Length: %d\r\n\r\n" % len(body))
        assert in_hand.recv(100).startswith(b"HTTP/1.1 100")
        assert client.get("/healthz").status == 200
        process.send_signal(signal.SIGTERM)
        assert idle.recv(1) == b""
        in_hand.sendall(body)
        assert client.read_reply(in_hand).json == detector.check(text).to_dict()
    log = process.stdout.read()
    assert process.wait() == 0
    assert "THREAT" in log and "private" not in log.lower() and "Traceback" not in log


def test_a_busy_port_is_named(client):
    result = CliRunner().invoke(app, ["serve", "--port", str(client.port)])
    assert f"port {client.port}" in str(result.exception) and "in use" in str(result.exception)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0"])
def test_it_will_not_listen_off_loopback_without_a_key(monkeypatch, host):
    monkeypatch.delenv("WHYFLAG_API_KEY", raising=False)
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it would listen"))
    assert "needs an API key" in str(CliRunner().invoke(app, ["serve", "--host", host]).exception)
