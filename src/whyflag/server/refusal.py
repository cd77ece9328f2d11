"""The answer to a request that is not served. Every route uses Google's form of error."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, Field

from whyflag.errors import WhyflagError

_STATUSES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    405: "UNIMPLEMENTED",
    408: "DEADLINE_EXCEEDED",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
}


class Refusal(WhyflagError):
    """Its message goes to the client alone, never to the log, since it may quote the request."""

    def __init__(
        self,
        code: int,
        message: str,
        *,
        detail: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.detail = detail
        self.headers = dict(headers or {})

    def to_dict(self) -> dict[str, Any]:
        status = _STATUSES.get(self.code, "INVALID_ARGUMENT")
        error: dict[str, Any] = {"code": self.code, "status": status, "message": str(self)}
        if self.detail:
            error["details"] = [self.detail]
        return {"error": error}


def overloaded(seconds: int) -> Refusal:
    message = f"the server has all the work that it can hold; try again in {seconds} s"
    return Refusal(429, message, headers={"Retry-After": str(seconds)})


class Problem(BaseModel):
    code: int = Field(description="The HTTP status.")
    status: str
    message: str = Field(description="What was wrong, and how to put it right.")
    details: list[dict[str, Any]] = Field([], description="On Perspective's routes.")


class ErrorReply(BaseModel):
    error: Problem


def documented(meanings: Mapping[int, str]) -> dict[int | str, dict[str, Any]]:
    """Error replies, as a route's entry in the OpenAPI description lists them."""
    return {code: {"model": ErrorReply, "description": text} for code, text in meanings.items()}
