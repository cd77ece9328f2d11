"""`POST /v1/explain`: an attribution for each word, within a budget."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field, StrictInt, StrictStr

from whyflag.errors import WhyflagError
from whyflag.explain.explainers import explainer
from whyflag.explain.explanation import Explainer, Explanation
from whyflag.explain.methods import METHODS
from whyflag.server.bodies import json_body, reply
from whyflag.server.checking import REFUSALS, read_request
from whyflag.server.refusal import Refusal, documented
from whyflag.server.service import POST_COST, Service, size_of

_REFUSALS = {code: meaning for code, meaning in REFUSALS.items() if code != 422} | {
    400: "The body is not JSON, a field is wrong, or the model does not allow the method.",
    413: "The post is too long, or its explanation would cost too much.",
}


class ExplainRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"text": "Refugees are vermin."}]}
    )

    text: str
    id: StrictStr | StrictInt | None = Field(None, description="Comes back as text.")
    method: str | None = Field(
        None, max_length=40, description=f"{', '.join(METHODS)}. By default the best cheap one."
    )
    label: str | None = Field(
        None, max_length=200, description="The class to explain. By default the predicted one."
    )
    samples: int | None = Field(None, ge=1, description="For the methods that draw samples.")
    seed: int = Field(0, ge=0, lt=2**64)


class WordReply(BaseModel):
    """Offsets count code points of the post, and `end` is exclusive."""

    start: int
    end: int
    text: str
    score: float = Field(description="Positive speaks for the label, negative against it.")


class ExplanationReply(BaseModel):
    id: str = Field("", description="Only if the request had one.")
    method: str
    label: str
    words: list[WordReply]
    warnings: list[str] = Field([], description="Only where there is one.")


def add_explain(router: APIRouter, service: Service) -> None:
    @router.post(
        "/v1/explain",
        response_model=ExplanationReply,
        responses=documented(_REFUSALS),
        openapi_extra=json_body(ExplainRequest),
    )
    async def explain(request: Request) -> Response:
        """Give each word of one post a score, whether or not the post is flagged."""
        asked, body_size = await read_request(service, request, ExplainRequest)
        if (size := size_of(asked.text)) > (most := service.limits.explained_bytes):
            raise Refusal(413, f"the post has {size:,} bytes, and up to {most:,} can be explained")
        try:
            chosen, cost = await service.price(lambda: _priced(service, asked), size)
            explanation = await service.explain(lambda: _explained(chosen, asked), cost)
        except Refusal:
            raise
        except WhyflagError as error:
            raise Refusal(400, str(error)) from None
        named = {} if asked.id is None else {"id": str(asked.id)}
        return await reply(body_size, lambda: named | explanation.to_dict())


def _priced(service: Service, asked: ExplainRequest) -> tuple[Explainer, int]:
    """A new explainer each time, so that no memory of scores grows, or outlives the rules."""
    chosen = explainer(asked.method, service.live.detector, seed=asked.seed, samples=asked.samples)
    if asked.label is not None:
        chosen.engine.column(asked.label)
    passes, characters = chosen.cost(asked.text)
    size = characters * size_of(asked.text) // max(1, len(asked.text))
    if (cost := size + passes * POST_COST) > (most := service.limits.explanation_cost):
        raise Refusal(
            413,
            f"{chosen.method} would cost {cost:,} for this post, in {passes:,} passes, and the "
            f"limit is {most:,}; give fewer samples, a cheaper method or a shorter post",
        )
    return chosen, cost


def _explained(chosen: Explainer, asked: ExplainRequest) -> Explanation:
    return chosen.explain([asked.text], labels=None if asked.label is None else [asked.label])[0]
