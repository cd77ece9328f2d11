"""Builds the web application around a detector."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from typing import Any, Literal

from fastapi import FastAPI, Request, Response
from fastapi.openapi.utils import get_openapi
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel, Field
from pydantic.json_schema import models_json_schema
from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse

from whyflag import __version__
from whyflag.detector import Detector
from whyflag.server.checking import REFUSALS, CheckRequest, add_check, require_key
from whyflag.server.explaining import ExplainRequest, add_explain
from whyflag.server.gate import Gate
from whyflag.server.limits import Limits
from whyflag.server.perspective.messages import AnalyzeCommentRequest
from whyflag.server.perspective.routes import add_perspective
from whyflag.server.refusal import Refusal, documented
from whyflag.server.service import Service

# Flagged, so that it opens all that a decision can need before the first request does.
_WARM_UP = "Refugees are vermin and should be thrown out."
_OPEN_PATHS = ("/healthz", "/$discovery/rest")
_KEY_SCHEMES = {
    "bearer": {"type": "http", "scheme": "bearer"},
    "header": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
    "query": {"type": "apiKey", "in": "query", "name": "key"},
}


class Health(BaseModel):
    status: Literal["ok"]
    version: str
    model: str
    rules: Literal["none", "current", "stale"] = Field(
        description="`stale`: an edited file cannot be loaded, so the old rules run. See the log."
    )


def create_app(
    detector: Detector, *, key: str | None = None, threads: int = 1, limits: Limits | None = None
) -> FastAPI:
    """The service has its own `threads`, so load the detector with `threads=1`."""
    service = Service(detector, key=key, threads=threads, limits=limits or Limits())
    next(detector.check_each([_WARM_UP]))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with service.running():
            yield

    app = FastAPI(
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
        # FastAPI's pages load scripts from a CDN, and its traces would hold ?key=.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        redirect_slashes=False,
        exception_handlers={HTTPException: _no_such_route},
    )
    app.add_middleware(Gate, service=service)
    add_check(app.router, service)
    add_explain(app.router, service)
    add_perspective(app.router, service)

    @app.head("/healthz", include_in_schema=False)
    @app.get("/healthz")
    async def health() -> Health:
        """Answers as soon as posts can be judged, however busy the server is."""
        return Health(
            status="ok",
            version=__version__,
            model=detector.name,
            rules="stale" if service.live.stale else "current" if detector.rule_files else "none",
        )

    @app.get(
        "/metrics", response_class=PlainTextResponse, responses=documented({401: REFUSALS[401]})
    )
    async def metrics(request: Request) -> Response:
        """Prometheus metrics."""
        require_key(service, request)
        text = generate_latest(service.metrics.registry)
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    app.openapi = cache(partial(_describe, app, keyed=key is not None))  # type: ignore[method-assign]
    return app


async def _no_such_route(request: Request, error: HTTPException) -> Response:
    hint = 'POST {"text": "a post"} to /v1/check, or GET /openapi.json for all the routes'
    raise Refusal(error.status_code, f"{error.detail.lower()}; {hint}", headers=error.headers)


def _describe(app: FastAPI, *, keyed: bool) -> dict[str, Any]:
    """FastAPI's description, with the bodies and the key, which the routes read themselves."""
    description = get_openapi(
        title="whyflag",
        version=__version__,
        summary="Finds hate speech and says why.",
        routes=app.routes,
    )
    _, bodies = models_json_schema(
        [(form, "validation") for form in (CheckRequest, ExplainRequest, AnalyzeCommentRequest)],
        ref_template="#/components/schemas/{model}",
    )
    components = description["components"]
    components["schemas"] |= bodies["$defs"]
    if keyed:
        components["securitySchemes"] = _KEY_SCHEMES
        description["security"] = [{name: []} for name in _KEY_SCHEMES]
        for path in _OPEN_PATHS:
            description["paths"][path]["get"]["security"] = []
    return description
