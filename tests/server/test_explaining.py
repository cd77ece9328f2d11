import pytest

from whyflag import Detector
from whyflag.explain import explainer

TEXT = "😀 Shut up, you \ud800 idiot."


@pytest.mark.parametrize("method", [None, "model", "occlusion", "lime", "shapley", "soc", "rules"])
def test_an_explanation_is_the_librarys(client, detector, method):
    options = {"samples": 4, "seed": 7}
    reply = client.post("/v1/explain", {"text": TEXT, "method": method, "label": "hate", **options})
    (expected,) = explainer(method, detector, **options).explain([TEXT], labels=["hate"])
    assert reply.json == expected.to_dict()


def test_a_normal_or_empty_post_is_explained(client):
    assert client.post("/v1/explain", {"text": "Good morning"}).json["label"] == "normal"
    assert client.post("/v1/explain", {"text": "", "method": "lime"}).json["words"] == []


def test_the_body_of_a_check_can_be_explained_and_its_id_comes_back(client):
    assert client.post("/v1/explain", {"text": "Good morning", "id": 7}).json["id"] == "7"


def test_users_rules_are_explained(serve, write_rules):
    client = serve(Detector.load(write_rules("apple")))
    words = client.post("/v1/explain", {"text": "An apple"}).json["words"]
    assert [word["score"] > 0 for word in words] == [False, True]


@pytest.mark.parametrize(
    ("change", "status", "hint"),
    [
        ({"method": "magic"}, 400, "occlusion"),
        ({"method": "attention"}, 400, "no attention"),
        ({"label": "spam"}, 400, "rude"),
        ({"method": "lime", "samples": 10**30}, 400, "samples"),
        ({"text": "fail " * 2000, "method": "lime"}, 413, "fewer samples"),
        ({"text": "fail " * 30, "method": "shapley", "samples": 100_000}, 413, "1,000,000"),
        ({"text": "fail " * 30_000}, 413, "100,000"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refusal_comes_before_the_model_runs(serve, held, change, status, hint):
    reply = serve(Detector.load(held)).post("/v1/explain", {"text": "fail"} | change)
    assert reply.status == status and hint in reply.message
