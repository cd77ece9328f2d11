"""`POST /v1/check`: the library's decisions."""

from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field, StrictInt, StrictStr

from whyflag.decision import Decision
from whyflag.errors import InputError
from whyflag.server.access import offered_keys
from whyflag.server.bodies import Form, aside, json_body, parse, reply
from whyflag.server.refusal import Refusal, documented
from whyflag.server.service import Service
from whyflag.text.post import Post, refuse_oversized

REFUSALS = {
    400: "The body is not JSON, or a field is wrong.",
    401: "The API key is missing or wrong.",
    403: "A web page of another site called a server that has no key.",
    408: "The body came too slowly.",
    413: "The request is over a limit.",
    415: "The body is compressed, and not with gzip.",
    422: "The detector cannot judge this post.",
    429: "The server is overloaded. `Retry-After` gives the seconds to wait.",
}


class CheckRequest(BaseModel):
    """Either `text` or `texts`."""

    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"text": "Refugees are vermin."}]}
    )

    text: str | None = Field(None, description="One post. The reply is its decision.")
    id: StrictStr | StrictInt | None = Field(None, description="Comes back as text.")
    texts: list[str] | None = Field(None, description="Many posts. The reply is a list, in order.")
    ids: list[StrictStr | StrictInt | None] | None = Field(None, description="One for each post.")


class EvidenceReply(BaseModel):
    """Whole words. Offsets count code points of the post, and `end` is exclusive."""

    start: int
    end: int
    text: str
    score: float
    source: str = Field(description="`model` or `rule`.")


class DecisionReply(BaseModel):
    id: str | None
    label: str = Field(description="`hate`, `offensive` or `normal`, with the default model.")
    flagged: bool
    scores: dict[str, float] = Field(description="A probability for each label.")
    targets: list[str] = Field(description="The groups attacked.")
    evidence: list[EvidenceReply]
    rules: list[str] = Field(description="The rules that decided or agree.")
    reason: str = Field(description="One sentence. It quotes the post, so escape it.")
    model: str
    model_scores: dict[str, float] = Field({}, description="Only where a rule moved `scores`.")
    warnings: list[str] = Field([], description="Only where there is one.")


class UnscoredReply(BaseModel):
    """A post of a list that could not be judged."""

    id: str | None
    error: str


def require_key(service: Service, request: Request) -> None:
    if service.access.needs_key and not service.access.admits(keys_of(request)):
        raise Refusal(
            401,
            "the API key is missing or wrong; send the header Authorization: Bearer KEY",
            headers={"WWW-Authenticate": "Bearer"},
        )


def keys_of(request: Request) -> list[str]:
    return offered_keys(request.scope["query_string"].decode("latin-1"), request.headers)


async def read_request(service: Service, request: Request, form: type[Form]) -> tuple[Form, int]:
    """What a caller with the key has asked, and the size of its body."""
    require_key(service, request)
    body = await request.body()
    return await aside(len(body), lambda: parse(body, form)), len(body)


def add_check(router: APIRouter, service: Service) -> None:
    @router.post(
        "/v1/check",
        response_model=DecisionReply | list[DecisionReply | UnscoredReply],
        responses=documented(REFUSALS),
        openapi_extra=json_body(CheckRequest),
    )
    async def check(request: Request) -> Response:
        """Decide on one post or many."""
        asked, size = await read_request(service, request, CheckRequest)
        posts = _posts(asked, service.limits.posts_a_request)
        outcomes = await service.check(posts)
        if asked.text is None:
            return await reply(size, lambda: list(map(_record, posts, outcomes)))
        if isinstance(outcomes[0], InputError):
            raise Refusal(422, str(outcomes[0]))
        return await reply(size, outcomes[0].to_dict)


def _posts(asked: CheckRequest, most: int) -> list[Post]:
    if asked.text is not None and asked.texts is None and asked.ids is None:
        try:
            refuse_oversized(asked.text)
        except InputError as error:
            raise Refusal(413, str(error)) from None
        texts, ids = [asked.text], [asked.id]
    elif asked.texts is not None and asked.text is None and asked.id is None:
        texts = asked.texts
        ids = [None] * len(texts) if asked.ids is None else asked.ids
    else:
        raise Refusal(400, 'send either {"text": "a post"} or {"texts": ["a post", "another"]}')
    if len(texts) > most:
        raise Refusal(
            413, f"texts holds {len(texts):,} posts, and the limit is {most:,}; send fewer"
        )
    if len(ids) != len(texts):
        raise Refusal(400, f"there are {len(ids)} ids for {len(texts)} texts; give one for each")
    return [
        Post(text, None if name is None else str(name))
        for text, name in zip(texts, ids, strict=True)
    ]


def _record(post: Post, outcome: Decision | InputError) -> dict[str, Any]:
    if isinstance(outcome, Decision):
        return outcome.to_dict()
    return {"id": post.id, "error": str(outcome)}
