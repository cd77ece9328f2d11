import pytest

from whyflag.errors import InputError
from whyflag.server.access import KEY_VARIABLE, find_key, require_key_off_loopback

KEY = "a+b/c="
POST = {"text": "Hi"}


@pytest.fixture(autouse=True)
def no_key_set(monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE, raising=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_file_is_read_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "key").write_bytes(f"{KEY}\r\n".encode(encoding))
    assert find_key(file=tmp_path / "key") == KEY


def test_an_option_beats_the_environment(monkeypatch):
    assert find_key() is None
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    assert (find_key(), find_key("other")) == (KEY, "other")


@pytest.mark.parametrize("key", ["", " \n", "secret words", "secret\nlines"])
def test_an_unusable_key_is_an_error_that_does_not_show_it(monkeypatch, key):
    monkeypatch.setenv(KEY_VARIABLE, key)
    with pytest.raises(InputError, match=KEY_VARIABLE) as error:
        find_key()
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "192.0.2.1"])
def test_only_loopback_goes_without_a_key(address):
    with pytest.raises(InputError, match="needs an API key"):
        require_key_off_loopback(address, None)
    require_key_off_loopback(address, KEY)
    require_key_off_loopback("::1", None)


def test_a_key_guards_every_route_that_reads_posts_or_counts_them(serve, detector):
    client = serve(detector, key=KEY)
    for path in ("/v1/check", "/v1/explain"):
        for query in ("", "?key=", "?key=wrong", "?key=%ff", f"?monkey={KEY}"):
            assert client.post(path + query, POST).status == 401
        for query in (f"?key={KEY}", "?alt=json&key=a%2Bb%2Fc%3D"):
            assert client.post(path + query, POST).status == 200
    for name, value in [("Authorization", "Bearer "), ("X-API-Key", ""), ("X-Goog-Api-Key", "")]:
        assert client.get("/metrics", {name: value + KEY}).status == 200
        assert client.get("/metrics", {name: value + "é"}).status == 401
    assert client.get("/healthz").status == client.get("/$discovery/rest").status == 200
    assert "security" in client.get("/openapi.json").json

    assert client.analyze("Hi").status == 403
    wrong = client.analyze("Hi", query="?key=wrong").json["error"]
    assert wrong["details"][0]["reason"] == "API_KEY_INVALID"
    assert client.analyze("Hi", query=f"?key={KEY}").status == 200
    assert client.post(f"/v1/check?key={KEY}", POST, {"Origin": "https://a.example"}).status == 200


def test_without_a_key_any_is_accepted(client):
    assert client.analyze("Hi", query="?key=anything").status == 200
    assert client.post("/v1/check?key=anything", POST).status == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.example:8000", "Origin": "http://rebound.example:8000"}, 403),
        ({"Origin": "http://localhost.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost:3000"}, 200),
        ({"Host": "forum.example", "X-Forwarded-Proto": "https"}, 200),
    ],
)
def test_without_a_key_a_proxy_is_served_and_a_foreign_page_is_not(client, headers, status):
    assert client.post("/v1/check", POST, headers).status == status
