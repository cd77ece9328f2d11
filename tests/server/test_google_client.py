"""Google's own client against a running server. Given its `http`, it seeks no credentials."""

import json
import re

import httplib2
import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.server.perspective.multipart import read_parts
from whyflag.server.refusal import Refusal

MIXED = {"Content-Type": "multipart/mixed; boundary=b"}


def google(client, key="any"):
    return discovery.build(
        "commentanalyzer",
        "v1alpha1",
        http=httplib2.Http(proxy_info=None),
        developerKey=key,
        discoveryServiceUrl=f"{client.url}/$discovery/rest?version=v1alpha1",
        static_discovery=False,
        cache_discovery=False,
    )


def call(service, text, attribute="TOXICITY"):
    body = {"comment": {"text": text}, "requestedAttributes": {attribute: {}}}
    return service.comments().analyze(body=body)


def in_a_batch(service, calls):
    outcomes = {}
    batch = service.new_batch_http_request(
        lambda id, reply, error: outcomes.update({id: error or reply})
    )
    for name, each in calls.items():
        batch.add(each, request_id=name)
    batch.execute()
    return outcomes


def test_one_call_and_one_error(client):
    with google(client) as service:
        assert call(service, "😀 you idiot").execute() == client.analyze("😀 you idiot").json
        with pytest.raises(HttpError) as error:
            call(service, "Hi", "THREAT").execute()
    assert error.value.reason == "Unknown requested attribute: THREAT"
    assert error.value.error_details[0]["errorType"] == "INVALID_REQUEST"


def test_a_batch_answers_each_call_under_its_id(client):
    texts = {"1": "Refugees are vermin.", "é + " + "long " * 30: "Hi\r\n\r\n--x\nFrom é", "3": ""}
    with google(client) as service:
        calls = {"bad": call(service, "Hi", "THREAT")}
        outcomes = in_a_batch(service, calls | {k: call(service, t) for k, t in texts.items()})
    assert outcomes.pop("bad").status_code == 400
    assert outcomes == {name: client.analyze(text).json for name, text in texts.items()}


def test_each_call_of_a_batch_needs_the_key(serve, detector):
    client = serve(detector, key="right")
    with google(client, "right") as a, google(client, "wrong") as b, google(client, None) as c:
        outcomes = in_a_batch(a, {"a": call(a, "Hi"), "b": call(b, "Hi"), "c": call(c, "Hi")})
    assert "attributeScores" in outcomes["a"]
    assert outcomes["b"].error_details[0]["reason"] == "API_KEY_INVALID"
    assert outcomes["c"].status_code == 403


def test_a_batch_with_crlf_and_a_foreign_call(client):
    body = json.dumps({"comment": {"text": "Hi"}, "requestedAttributes": {"TOXICITY": {}}})
    parts = [f"POST /v1alpha1/comments:analyze\r\n\r\n{body}", "GET /metrics HTTP/1.1\r\n\r\n"]
    batch = "".join(f"--b\r\nContent-Type: application/http\r\n\r\n{p}\r\n" for p in parts)
    reply = client.post("/batch", batch + "--b--\r\n", MIXED)
    assert re.findall(rb"HTTP/1.1 (\d+)", reply.body) == [b"200", b"404"]


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [("{}", {}, 400), ("--b\n\ncut", MIXED, 400), ("--b\n" * 1001 + "--b--", MIXED, 413)],
    ids=["not multipart", "cut", "too many"],
)
def test_a_bad_batch_is_refused_whole(client, body, headers, status):
    assert client.post("/batch", body, headers).status == status


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from([b"\n--b", b"\r", b"\n", b" ", b"Content-ID: <", b"\xff", b"?"])))
def test_any_bytes_give_parts_with_safe_ids_or_a_refusal(pieces):
    body = b"--b\n" + b"".join(pieces) + b"\n--b--"
    try:
        parts = read_parts(MIXED["Content-Type"], body, most=3)
    except Refusal as refusal:
        assert refusal.code == 413
    else:
        assert 1 <= len(parts) <= 3 and all(part.id.isprintable() for part in parts)


@pytest.mark.parametrize(
    ("headers", "root"),
    [
        ({"Host": "localhost:9"}, "http://localhost:9/"),
        (
            {"Host": "forum.example", "X-Forwarded-Proto": "https", "X-Forwarded-Prefix": "/mod/"},
            "https://forum.example/mod/",
        ),
        ({"X-Forwarded-Host": "a.example, b.example"}, "http://a.example/"),
    ],
)
def test_discovery_names_the_address_that_the_client_used(client, headers, root):
    reply = client.get("/$discovery/rest?version=v1alpha1", headers)
    assert reply.json["rootUrl"] == root
    assert set(re.findall(r'"\$ref":"(\w+)"', reply.body.decode())) == set(reply.json["schemas"])
    assert "auth" not in reply.json
