import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag import Detector
from whyflag.server.limits import Limits
from whyflag.text.post import Post

POSTS = ["Refugees are vermin.", "Good morning!", "Shut up, you idiot.", "Привет! Как дела?"]
ODD = ["", " \n", "😀😀", "\ud83d you idiot \udc00", "you\x00 \x1b[2J idiot", "a" * 30_000]


@pytest.mark.parametrize("text", POSTS + ODD, ids=lambda text: ascii(text[:20]))
def test_one_text_gives_the_librarys_decision(client, detector, text):
    assert client.check(text).json == detector.check(text).to_dict()


def test_many_texts_give_a_list_in_order(client, detector):
    texts = [f"{text} {n}" for n in range(100) for text in POSTS]
    reply = client.post("/v1/check", {"texts": texts, "ids": list(range(len(texts)))})
    posts = [Post(text, str(n)) for n, text in enumerate(texts)]
    assert reply.json == [decision.to_dict() for decision in detector.check_many(posts)]
    assert client.post("/v1/check", {"texts": []}).json == []


def test_concurrent_requests_each_get_their_own_decision(client, detector):
    texts = [f"{text} {n}" for n in range(16) for text in POSTS]
    with ThreadPoolExecutor(16) as pool:
        replies = [reply.json for reply in pool.map(client.check, texts)]
    assert replies == [decision.to_dict() for decision in detector.check_many(texts)]


def test_an_id_stays_text(client):
    assert client.post("/v1/check", {"text": "Hi", "id": "007"}).json["id"] == "007"


def test_an_oversized_post_is_refused_alone_and_marked_in_a_list(client):
    huge = "é" * 500_001
    assert (reply := client.check(huge)).status == 413 and "1 MB" in reply.message
    fine, refused = client.post("/v1/check", {"texts": ["Hi", huge], "ids": ["a", "b"]}).json
    assert fine["label"] == "normal"
    assert refused == {"id": "b", "error": reply.message}


def test_a_megabyte_of_escapes_fits_the_body_limit(serve, held):
    assert serve(Detector.load(held)).check("\x01" * 1_000_000).status == 200


@pytest.mark.parametrize(
    ("body", "status", "hint"),
    [
        (b"", 400, "not JSON"),
        (b'{"text": "cut', 400, "character 10"),
        (b'{"text": NaN}', 400, "NaN"),
        (b"\xff\xfe\x00", 400, "UTF-8"),
        (b"[" * 5000, 400, "nested"),
        (b'{"id": ' + b"9" * 5000 + b"}", 400, "huge number"),
        (b"[" + b"[]," * 100_000 + b"[]]", 413, "values"),
        (b'["Hi"]', 400, "JSON object"),
        (b"{}", 400, '{"text"'),
        (b'{"text": null}', 400, '{"text"'),
        (b'{"text": 7}', 400, "text: "),
        (b'{"txet": "Hi"}', 400, "the fields are text"),
        (b'{"\\ud800": "Hi"}', 400, ""),
        (b'{"texts": "Hi"}', 400, "list"),
        (b'{"texts": ["Hi", 7]}', 400, "texts.1"),
        (b'{"text": "Hi", "texts": ["Hi"]}', 400, "either"),
        (b'{"texts": ["Hi"], "ids": []}', 400, "0 ids for 1"),
        (json.dumps({"texts": ["Hi"] * 1001}).encode(), 413, "1,000"),
        (json.dumps({"texts": ["a" * 900_000] * 3}).encode(), 413, "2,000,000"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_told_why(client, body, status, hint):
    reply = client.post("/v1/check", body)
    assert (reply.status, reply.json["error"]["code"]) == (status, status)
    assert hint in reply.message


@pytest.mark.parametrize(
    "body",
    [
        b'\xef\xbb\xbf{"text": "Shut up, you idiot."}',
        b'{"text": "Shut up,\n\tyou idiot."}',
        b'{"text": "Shut up, you idiot. \xf0\x9f"}',
        json.dumps({"text": "Shut up, you idiot. " + '[,"\\' * 6000}).encode(),
    ],
    ids=["byte-order mark", "raw controls", "cut character", "brackets in the post"],
)
def test_sloppy_json_still_gets_a_decision(client, body):
    assert "idiot" in [word["text"] for word in client.post("/v1/check", body).json["evidence"]]


def test_gzip_is_read_and_bounded(client):
    def post(body, encoding="gzip"):
        return client.post("/v1/check", body, {"Content-Encoding": encoding})

    assert post(gzip.compress(b'{"text": "Hi"}')).json == client.check("Hi").json
    assert post(gzip.compress(b" " * (Limits().body_bytes + 1))).status == 413
    assert (post(b"plain").status, post(b"plain", "br").status) == (400, 415)


_NAMES = "text texts id ids method label samples seed comment requestedAttributes TOXICITY type"
_MORE = "languages scoreThreshold clientToken spanAnnotations dropUnsupportedAttributes"
_TEXT = st.text(st.characters(), max_size=8) | st.sampled_from(["\ud800", "lime", "hate", "en"])
_KEYS = st.sampled_from(f"{_NAMES} {_MORE}".split()) | _TEXT
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | _TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.dictionaries(_KEYS, _JSON, max_size=2))
def test_no_json_gives_a_server_error(client, change):
    analyze = {"comment": {"text": "Hi"}, "requestedAttributes": {"TOXICITY": {}}}
    for path, body in [
        ("/v1/check", {"text": "Hi"}),
        ("/v1/explain", {"text": "Hi"}),
        ("/v1alpha1/comments:analyze", analyze),
    ]:
        assert client.post(path, body | change).status in (200, 400, 413)
