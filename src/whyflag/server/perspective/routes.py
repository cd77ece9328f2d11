"""Perspective's three routes: one call, a batch of calls, and the discovery document."""

from collections.abc import Iterator
from typing import Any

from fastapi import APIRouter, Request, Response

from whyflag.decision import Decision
from whyflag.server.access import offered_keys
from whyflag.server.bodies import aside, encode, json_body, reply
from whyflag.server.checking import REFUSALS, keys_of
from whyflag.server.gate import OversizedBody
from whyflag.server.perspective import discovery, messages
from whyflag.server.perspective.analyzer import Analyzer, Call, answer
from whyflag.server.perspective.multipart import Part, read_parts, write_parts
from whyflag.server.refusal import Refusal, documented
from whyflag.server.service import Service

_REFUSALS = {
    400: "`details[0]` says why, in `errorType` or, for a wrong key, in `reason`.",
    403: "The API key is missing, or a web page called a server that has none.",
    **{code: REFUSALS[code] for code in (408, 415, 429)},
}
_MULTIPART = {"content": {"multipart/mixed": {"schema": {"type": "string"}}}}
_VERSION = {"name": "version", "in": "query", "schema": {"enum": [discovery.VERSION]}}


def add_perspective(router: APIRouter, service: Service) -> None:
    analyzer = Analyzer(service)

    @router.post(
        f"/{discovery.ANALYZE}",
        response_model=messages.AnalyzeCommentResponse,
        responses=documented(_REFUSALS),
        openapi_extra=json_body(messages.AnalyzeCommentRequest),
    )
    async def analyze(request: Request) -> Response:
        """Score one comment, as the Perspective API did.

        `TOXICITY` is the probability of hate or offence. `IDENTITY_ATTACK` and `SEVERE_TOXICITY`
        are both that of hate.
        """
        if service.access.needs_key and not service.access.admits(offers := keys_of(request)):
            raise messages.key_refusal(offers)
        try:
            body = await request.body()
        except OversizedBody as oversized:
            raise messages.too_long(oversized.size) from None
        call = await aside(len(body), lambda: analyzer.read(body))
        (decisions,) = await analyzer.judge([call])
        return await reply(len(body), lambda: answer(call, decisions))

    def read_call(part: Part, outer_keys: list[str]) -> Call | Refusal:
        # Google's clients put the key in each call, and none on the batch.
        if not service.access.admits(offers := outer_keys + offered_keys(part.query, part.headers)):
            return messages.key_refusal(offers)
        if part.method != "POST" or not part.path.endswith(discovery.ANALYZE):
            return Refusal(404, f"a batch can hold only POST /{discovery.ANALYZE}")
        try:
            return analyzer.read(part.body)
        except Refusal as refusal:
            return refusal

    @router.post(
        f"/{discovery.BATCH}",
        response_class=Response,
        responses={200: _MULTIPART, **documented({**_REFUSALS, 413: REFUSALS[413]})},
        openapi_extra={"requestBody": {"required": True, **_MULTIPART}},
    )
    async def batch(request: Request) -> Response:
        """Many `comments:analyze` calls in Google's batch format, each with its own status."""
        body, keys = await request.body(), keys_of(request)
        form, most = request.headers.get("content-type", ""), service.limits.posts_a_request
        parts = await aside(len(body), lambda: read_parts(form, body, most=most))
        calls = await aside(len(body), lambda: [read_call(part, keys) for part in parts])
        judged = iter(await analyzer.judge([call for call in calls if isinstance(call, Call)]))
        replies = (_part_reply(part, call, judged) for part, call in zip(parts, calls, strict=True))
        form, written = await aside(len(body), lambda: write_parts(replies))
        return Response(written, media_type=form)

    @router.get(
        "/$discovery/rest",
        response_model=dict[str, Any],
        responses=documented({404: "There is no such version."}),
        openapi_extra={"parameters": [_VERSION]},
    )
    async def discover(request: Request) -> Response:
        """The description that Google's client libraries ask for first."""
        if request.query_params.get("version", discovery.VERSION) != discovery.VERSION:
            raise Refusal(404, f"the only version is {discovery.VERSION}")
        root = discovery.root_url(request.headers, "{}:{}".format(*request.scope["server"]))
        document = encode(discovery.discovery_document(root))
        return Response(document, 200, {"Cache-Control": "no-store"}, "application/json")


def _part_reply(
    part: Part, call: Call | Refusal, judged: Iterator[list[Decision]]
) -> tuple[Part, int, bytes]:
    if isinstance(call, Call):
        try:
            return part, 200, encode(answer(call, next(judged)), size=len(part.body))
        except Refusal as refusal:
            call = refusal
    return part, call.code, encode(call.to_dict())
