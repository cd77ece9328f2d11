import pytest

NEW_RULE = {"draft": {"label": "hate", "match": "fool"}}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "forum.example"},
        {"Host": "127.0.0.1.forum.example:8765"},
        {"Host": "localhost@forum.example"},
        {"Origin": "https://forum.example"},
        {"Origin": "http://127.0.0.1:9000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
    ids=str,
)
def test_another_site_can_neither_read_nor_change(bench, rules, headers):
    client, before = bench().client, rules.read_text()
    for path in ("/", "/posts", "/export/labels.csv", "/api/status"):
        assert client.get(path, headers=headers).status_code == 403
    assert client.post("/api/rules/save", json=NEW_RULE, headers=headers).status_code == 403
    assert rules.read_text() == before


def test_its_own_pages_and_a_link_to_its_front_page_are_let_in(bench):
    client = bench().client
    own = {
        "Host": "localhost:9000",
        "Origin": "http://localhost:9000",
        "Sec-Fetch-Site": "same-origin",
    }
    assert client.post("/api/rules/save", json=NEW_RULE, headers=own).status_code == 200
    linked = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert client.get("/", headers=linked).status_code == 200
    assert client.get("/export/labels.csv", headers=linked).status_code == 403


def test_every_answer_has_the_policy_and_none_invites_other_sites(bench):
    client = bench().client
    for path in ("/", "/static/main.js", "/nowhere", "/api/status"):
        headers = client.get(path).headers
        assert "default-src 'none'; script-src 'self';" in headers["content-security-policy"]
        assert "frame-ancestors 'none'" in headers["content-security-policy"]
        assert "access-control-allow-origin" not in headers


def test_bodies_that_are_not_the_pages_own(bench):
    client, as_json = bench().client, {"Content-Type": "application/json"}
    assert client.post("/api/rules/save", data={"draft": "x"}).status_code == 415
    assert client.post("/try/result", content=b" " * 9_000_000, headers=as_json).status_code == 413
    for body in (b"{", b"[]", b'{"text": 7}', b'{"text": "\xff"}', b'{"post": "\\ud800"}'):
        response = client.post("/try/result", content=body, headers=as_json)
        assert response.status_code == 400 and response.json()["error"]
