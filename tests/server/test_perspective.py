import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag import Detector
from whyflag.decision import Evidence
from whyflag.server.perspective.attributes import span_scores
from whyflag.syntax import words

ALL = ("TOXICITY", "IDENTITY_ATTACK", "SEVERE_TOXICITY")
ANALYZE = "/v1alpha1/comments:analyze"
HI = {"comment": {"text": "Hi"}, "requestedAttributes": {"TOXICITY": {}}}


def values(reply):
    return {k: v["summaryScore"]["value"] for k, v in reply.json["attributeScores"].items()}


def marked(text, scores):
    units = text.encode("utf-16-le", "surrogatepass")
    cuts = (units[2 * span["begin"] : 2 * span["end"]] for span in scores)
    return [cut.decode("utf-16-le", "surrogatepass") for cut in cuts]


@pytest.mark.parametrize("text", ["Refugees are vermin.", "Shut up, you idiot.", "Good morning!"])
def test_attributes_are_the_librarys_scores(client, detector, text):
    scores = detector.check(text).scores
    harm, hate = scores["hate"] + scores["offensive"], scores["hate"]
    expected = dict(zip(ALL, (harm, hate, hate), strict=True))
    assert values(client.analyze(text, *ALL)) == pytest.approx(expected, abs=2e-4)


def test_a_reply_has_perspectives_shape(client):
    reply = client.analyze("Hi", clientToken="t", doNotStore=True, context={"entries": []})
    score = {"value": values(reply)["TOXICITY"], "type": "PROBABILITY"}
    assert reply.json == {
        "attributeScores": {"TOXICITY": {"summaryScore": score}},
        "languages": ["en"],
        "detectedLanguages": ["en"],
        "clientToken": "t",
    }


def test_spans_are_the_evidence_in_utf16_units(client, detector):
    text = "😀😀 you idiot"
    scores = client.analyze(text, *ALL, spanAnnotations=True).json["attributeScores"]
    spans, evidence = scores["TOXICITY"]["spanScores"], detector.check(text).evidence
    assert (spans[-1]["begin"], spans[-1]["end"]) == (9, 14)
    assert marked(text, spans) == [word.text for word in evidence]
    assert [span["score"]["value"] for span in spans] == [word.score for word in evidence]
    assert scores["IDENTITY_ATTACK"]["spanScores"] == []


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.text("a é😀\ud800", max_size=20), st.data())
def test_any_span_cuts_the_same_words_from_utf16(text, data):
    edges = sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=6)))
    pairs = zip(edges[::2], edges[1::2], strict=False)
    evidence = [Evidence(start, end, text[start:end], 1) for start, end in pairs]
    assert marked(text, span_scores(text, evidence)) == [word.text for word in evidence]


def test_snake_case_and_thresholds(client):
    asked = {name: {"score_threshold": 0.5, "score_type": "PROBABILITY"} for name in ALL}
    body = {"comment": {"text": "Shut up, you idiot."}, "requested_attributes": asked}
    reply = client.post(ANALYZE, {**body, "span_annotations": True, "client_token": "t"}).json
    assert list(reply["attributeScores"]) == ["TOXICITY"] and reply["clientToken"] == "t"
    assert reply["attributeScores"]["TOXICITY"]["spanScores"]


@pytest.mark.parametrize(
    "body",
    [
        '{comment: {text: "Hi"}, languages: ["en"], requestedAttributes: {TOXICITY:{}} }',
        json.dumps({**HI, "requestedAttributes": {"TOXICITY": []}, "languages": None}),
        json.dumps({**HI, "languages": "en-GB", "sessionId": 7, "doNotStore": "true"}),
        json.dumps({**HI, "comment": {"text": "Hi", "type": "PLAIN_TEXT"}, "languages": []}),
    ],
)
def test_requests_as_clients_write_them(client, body):
    assert values(client.post(ANALYZE, body)) == values(client.analyze("Hi"))


@pytest.mark.parametrize("text", ["", "😀", "\ud83d \x00\x1b", "word " * 5000], ids=len)
def test_odd_text_gets_a_score(client, text):
    assert 0 <= values(client.analyze(text, spanAnnotations=True))["TOXICITY"] <= 1


def test_another_script_is_scored_and_not_called_english(client):
    reply = client.analyze("Привет! Как прошли выходные?")
    assert "TOXICITY" in values(reply) and reply.json["detectedLanguages"] == ["und"]


@pytest.mark.parametrize(
    ("change", "kind", "message"),
    [
        ({"comment": {}}, "COMMENT_EMPTY", "Comment must be non-empty."),
        ({"requestedAttributes": {}}, "NO_REQUESTED_ATTRIBUTES", "Missing requested_attributes"),
        (
            {"requestedAttributes": {"TOXICITY": {}, "THREAT": {}}},
            "INVALID_REQUEST",
            "Unknown requested attribute: THREAT",
        ),
        (
            {"languages": ["en", "de"]},
            "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
            "Attribute TOXICITY does not support request languages: de",
        ),
        (
            {"comment": {"text": "é" * 500_001}},
            "COMMENT_TOO_LONG",
            "Comment text was too many bytes. Value (1000002) exceeded limit (1000000).",
        ),
        ({"comment": {"text": "a" * 9_000_000}}, "COMMENT_TOO_LONG", "too many bytes"),
        ({"comment": {"text": "Hi", "type": "HTML"}}, "INVALID_REQUEST", "PLAIN_TEXT"),
        ({"comment": "Hi"}, "INVALID_REQUEST", "comment"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_are_perspectives(client, change, kind, message):
    reply = client.post(ANALYZE, HI | change)
    error = reply.json["error"]
    assert (reply.status, error["code"], error["status"]) == (400, 400, "INVALID_ARGUMENT")
    assert message in error["message"]
    assert error["details"] == [
        {"@type": "type.googleapis.com/google.commentanalyzer.v1alpha1.Error", "errorType": kind}
    ]


def test_what_is_not_modelled_can_be_dropped_and_is_logged_once(client, caplog):
    for _ in range(2):
        reply = client.analyze("Hi", "INSULT", "TOXICITY", dropUnsupportedAttributes=True)
    assert list(values(reply)) == ["TOXICITY"]
    assert values(client.analyze("Salut", languages=["fr"], dropUnsupportedAttributes=True)) == {}
    client.analyze("Hi", "private words", languages=["private words"])
    assert caplog.text.count("INSULT") == 1 and "language fr" in caplog.text
    assert "private" not in caplog.text


def test_a_model_with_no_class_for_hate_gives_only_toxicity(serve, held, write_rules):
    client = serve(Detector.load(held, rules=write_rules("apple")))
    assert values(client.analyze("Hi")) == {"TOXICITY": 0.25}
    refused = client.analyze("Hi", "IDENTITY_ATTACK")
    assert refused.message == "Unknown requested attribute: IDENTITY_ATTACK"


def test_users_rules_apply_even_to_a_post_too_long_for_them(
    serve, detector, write_rules, monkeypatch
):
    client = serve(Detector.load(detector.model, rules=write_rules("apple")))
    monkeypatch.setattr(words, "MAX_WORDS", 50)
    long = "😀 " + "It is a fine day. " * 100 + "Have an apple."
    assert client.check(long).status == 422
    for text in ("Have an apple.", long):
        reply = client.analyze(text, *ALL, spanAnnotations=True)
        assert values(reply) == dict.fromkeys(ALL, 1)
        assert marked(text, reply.json["attributeScores"]["TOXICITY"]["spanScores"]) == ["apple"]
