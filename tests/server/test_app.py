import re

import pytest
from prometheus_client.parser import text_string_to_metric_families

from whyflag import Detector, __version__


def fits(value, schema, schemas):
    """Whether a reply has just the fields and types that the description gives it."""
    if "$ref" in schema:
        return fits(value, schemas[schema["$ref"].rpartition("/")[2]], schemas)
    if "anyOf" in schema:
        return any(fits(value, each, schemas) for each in schema["anyOf"])
    kinds = {"object": dict, "array": list, "string": str, "boolean": bool, "null": type(None)}
    if not isinstance(value, (kinds | {"integer": int, "number": int | float})[schema["type"]]):
        return False
    if isinstance(value, list):
        return all(fits(item, schema["items"], schemas) for item in value)
    if isinstance(value, dict) and (others := schema.get("additionalProperties")) is not True:
        fields = {name: schema.get("properties", {}).get(name, others) for name in value}
        return set(schema.get("required", ())) <= set(value) and all(
            field and fits(value[name], field, schemas) for name, field in fields.items()
        )
    return True


def test_replies_fit_the_openapi_description(serve, detector, write_rules):
    client = serve(Detector.load(detector.model, rules=write_rules("apple")))
    description = client.get("/openapi.json").json
    schemas = description["components"]["schemas"]
    comment = {"comment": {"text": "An apple"}, "clientToken": "t", "spanAnnotations": True}
    for path, body in [
        ("/v1/check", {"text": "Refugees are vermin.", "id": 7}),
        ("/v1/check", {"texts": ["An apple", "Привет", "a" * 1_000_001]}),
        ("/v1/check", {}),
        ("/v1/explain", {"text": "An apple"}),
        ("/v1alpha1/comments:analyze", comment | {"requestedAttributes": {"TOXICITY": {}}}),
        ("/v1alpha1/comments:analyze", comment),
        ("/healthz", None),
    ]:
        operation = description["paths"][path]["get" if body is None else "post"]
        reply = client.get(path) if body is None else client.post(path, body)
        content = operation["responses"][str(reply.status)]["content"]
        assert fits(reply.json, content["application/json"]["schema"], schemas), path


def test_the_description_is_whole(client):
    reply = client.get("/openapi.json")
    named = set(re.findall(r"#/components/schemas/([\w-]+)", reply.body.decode()))
    assert named == set(reply.json["components"]["schemas"])
    assert len(reply.json["paths"]) == 7


@pytest.mark.parametrize("path", ["/docs", "/redoc"])
def test_there_is_no_page_that_would_load_from_elsewhere(client, path):
    assert client.get(path).status == 404


def test_health_and_metrics(serve, detector):
    client = serve(detector)
    health = {"status": "ok", "version": __version__, "model": detector.name, "rules": "none"}
    assert client.get("/healthz").json == health
    client.post("/v1/check", {"texts": ["Refugees are vermin.", "Привет"]})
    client.analyze("Hi")
    client.analyze("Hi", "THREAT")
    assert list(text_string_to_metric_families(client.get("/metrics").body.decode()))
    for series, count in {
        'whyflag_decisions_total{label="hate"}': 1,
        'whyflag_decisions_total{label="normal"}': 2,
        'whyflag_warnings_total{warning="unreadable_script"}': 1,
        'whyflag_unsupported_total{kind="attribute"}': 1,
        'whyflag_requests_total{route="/v1alpha1/comments:analyze",status="400"}': 1,
        'whyflag_request_seconds_count{route="/v1/check"}': 1,
    }.items():
        assert client.metric(series) == count, series
