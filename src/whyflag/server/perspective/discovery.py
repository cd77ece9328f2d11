"""The discovery document, from which Google's client libraries build their methods."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from pydantic.json_schema import models_json_schema

from whyflag.server.perspective.messages import AnalyzeCommentRequest, AnalyzeCommentResponse

VERSION = "v1alpha1"
ANALYZE = f"{VERSION}/comments:analyze"
BATCH = "batch"
_KEPT = ("$ref", "type", "enum", "description")


def root_url(headers: Mapping[str, str], own: str) -> str:
    """The address that the client used, which only a reverse proxy may know.

    The headers need no trust: what is made of them goes back to their sender alone, uncached.
    """

    def first(name: str, shape: str) -> str:
        value = headers.get(name, "").partition(",")[0].strip()
        return value if re.fullmatch(shape, value, re.ASCII) else ""

    scheme = first("x-forwarded-proto", "https?") or "http"
    host = first("x-forwarded-host", r"[\w.:\[\]-]+") or first("host", r"[\w.:\[\]-]+") or own
    return f"{scheme}://{host}{first('x-forwarded-prefix', '/[/A-Za-z0-9_.~-]*').rstrip('/')}/"


def discovery_document(root: str) -> dict[str, Any]:
    analyze = {
        "id": "commentanalyzer.comments.analyze",
        "description": "Scores a comment.",
        "path": ANALYZE,
        "flatPath": ANALYZE,
        "httpMethod": "POST",
        "parameters": {},
        "parameterOrder": [],
        "request": {"$ref": AnalyzeCommentRequest.__name__},
        "response": {"$ref": AnalyzeCommentResponse.__name__},
    }
    # No `auth` section, or clients would go looking for Google credentials.
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": f"commentanalyzer:{VERSION}",
        "name": "commentanalyzer",
        "version": VERSION,
        "title": "whyflag",
        "description": "whyflag's decisions, in the form of the Perspective API.",
        "protocol": "rest",
        "rootUrl": root,
        "baseUrl": root,
        "servicePath": "",
        "basePath": "",
        "batchPath": BATCH,
        "parameters": {
            "key": {"type": "string", "location": "query", "description": "The API key."},
            "alt": {"type": "string", "location": "query", "default": "json", "enum": ["json"]},
        },
        "schemas": _schemas(),
        "resources": {"comments": {"methods": {"analyze": analyze}}},
    }


@cache
def _schemas() -> dict[str, Any]:
    _, found = models_json_schema(
        [(AnalyzeCommentRequest, "validation"), (AnalyzeCommentResponse, "validation")],
        ref_template="{model}",
    )
    return {name: {"id": name, **_plain(schema)} for name, schema in found["$defs"].items()}


def _plain(schema: dict[str, Any]) -> dict[str, Any]:
    """Discovery knows only part of JSON Schema: every field is optional, and has one type."""
    schema = {**schema, **schema.get("anyOf", [{}])[0]}
    plain = {key: value for key, value in schema.items() if key in _KEPT}
    plain |= {
        key: _plain(schema[key]) for key in ("items", "additionalProperties") if key in schema
    }
    if "properties" in schema:
        plain["properties"] = {name: _plain(each) for name, each in schema["properties"].items()}
    return plain if plain.keys() & {"$ref", "type"} else {**plain, "type": "any"}
