import json
import logging
import urllib.error
import urllib.request
from contextlib import suppress

import pytest

from whyflag import Detector
from whyflag.server import running
from whyflag.server.limits import Limits


def head(length):
    return (
        f"POST /v1/check HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n".encode()
    )


def test_a_promised_oversize_is_refused_before_the_body(client):
    with client.connect() as connection:
        connection.sendall(head(10**12))
        assert client.read_reply(connection).status == 413


def test_a_chunked_body_is_refused_while_it_streams(serve, held):
    client = serve(Detector.load(held), limits=Limits(body_bytes=1000))
    assert client.post("/v1/check", iter([b'{"text":', b'"Hi"}'])).status == 200
    with client.connect() as connection:
        connection.sendall(b"POST /v1/check HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n")
        connection.sendall((b"100\r\n" + b" " * 256 + b"\r\n") * 4)
        assert "1,000 bytes" in client.read_reply(connection).message


def test_a_client_that_sends_everything_first_still_reads_the_refusal(client):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError) as refusal:
        direct.open(f"{client.url}/v1/check", b" " * 20_000_000)
    assert json.load(refusal.value)["error"]["code"] == 413


def test_a_slow_body_times_out_and_holds_up_nobody(serve, held):
    client = serve(Detector.load(held), limits=Limits(read_seconds=1))
    with client.connect() as slow:
        slow.sendall(head(100) + b'{"text"')
        assert client.check("Hi").status == 200
        assert client.read_reply(slow).status == 408


@pytest.mark.parametrize("sent", [b"", b"POST /v1/check HTTP/1.1\r\nHost: "])
def test_a_connection_that_never_asks_is_closed(client, monkeypatch, sent):
    monkeypatch.setattr(running, "STALL_SECONDS", 0.1)
    with client.connect() as connection:
        connection.sendall(sent)
        with suppress(ConnectionResetError):
            assert connection.recv(1) == b""


def test_endless_headers_are_refused(client):
    with client.connect() as connection:
        connection.sendall(
            b"GET /healthz HTTP/1.1\r\nX: ".ljust(running.MOST_HEADER_BYTES + 1, b"a")
        )
        assert client.read_reply(connection).status == 400


def test_an_offer_of_http2_is_passed_over(client):
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": ""}
    assert client.post("/v1/check", {"text": "Hi"}, offer).json == client.check("Hi").json


def test_large_bodies_in_hand_are_bounded_and_small_ones_pass(serve, held, wait_until):
    client = serve(Detector.load(held), limits=Limits(held_bytes=150_000))
    large = json.dumps({"text": "hold" + " " * 100_000}).encode()
    with client.connect() as first:
        first.sendall(head(len(large)) + large)
        wait_until(held.entered.is_set)
        refused = client.check(" " * 100_000)
        assert refused.status == 429 and int(refused.headers["Retry-After"]) > 0
        assert client.check("Hi").status == 200
        held.release.set()
        assert client.read_reply(first).status == 200
    assert client.check(" " * 100_000).status == 200


def test_a_client_that_hangs_up_is_no_fault(client, wait_until):
    with client.connect() as connection:
        connection.sendall(head(100) + b"{")
    wait_until(lambda: client.metric('whyflag_requests_total{route="/v1/check",status="499"}'))
    assert client.metric('whyflag_requests_total{route="/v1/check",status="500"}') == 0


def test_a_fault_is_logged_without_its_message(serve, held, caplog):
    client = serve(Detector.load(held))
    with caplog.at_level(logging.DEBUG):
        reply = client.check("fail, and keep this private")
    assert reply.status == 500 and "private" not in reply.message
    assert "ValueError" in caplog.text and "private" not in caplog.text
    assert client.check("Hi").status == 200


def test_a_wrong_route_points_to_the_right_one(client):
    missing, unfit = client.get("/private-words"), client.get("/v1/check")
    assert missing.status == 404 and "/v1/check" in missing.message
    assert (unfit.status, unfit.headers["Allow"]) == (405, "POST")
    assert b"private" not in client.get("/metrics").body
