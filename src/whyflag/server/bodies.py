"""Reads and writes JSON bodies, so that odd text passes and a large body stalls nobody."""

import asyncio
import json
import re
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.responses import Response

from whyflag.server.refusal import Refusal

Form = TypeVar("Form", bound=BaseModel)
Result = TypeVar("Result")

# Up to this many bytes, a thread would cost more than the work that it takes off the event loop.
SMALL_BYTES = 32_000
# Python takes some twenty times its length to hold a body such as [[],[],...].
MOST_VALUES = 10_000
_LONGEST_NAME = 60
_STRING_OR_BARE_KEY = re.compile(r'"(?:[^"\\]|\\.)*+"?|\b([A-Za-z_]\w*+)(?=\s*+:)', re.DOTALL)


def _refuse_constant(name: str) -> NoReturn:
    raise Refusal(400, f"the body is not JSON: {name} is not a number")


# Forums send raw tabs and line breaks inside strings, which the standard forbids.
_DECODER = json.JSONDecoder(strict=False, parse_constant=_refuse_constant)
# ASCII escapes let a lone surrogate go back as it came.
_ENCODER = json.JSONEncoder(separators=(",", ":"))


async def aside(size: int, work: Callable[[], Result]) -> Result:
    """Do work on `size` bytes, in a thread if they are many."""
    return work() if size <= SMALL_BYTES else await asyncio.to_thread(work)


def parse(body: bytes, form: type[Form], *, bare_keys: bool = False) -> Form:
    """Whatever the `Content-Type`. With `bare_keys`, a small body may be written `{text: "hi"}`."""
    if len(body) > MOST_VALUES and _values_in(body) > MOST_VALUES:
        raise Refusal(413, f"the JSON holds over {MOST_VALUES:,} values; send fewer posts at once")
    source = _decoded(body).removeprefix("\ufeff")
    try:
        value = _loaded(source)
    except Refusal:
        if not bare_keys or len(body) > SMALL_BYTES:
            raise
        value = _loaded(_STRING_OR_BARE_KEY.sub(lambda m: f'"{m[1]}"' if m[1] else m[0], source))
    if not isinstance(value, dict):
        raise Refusal(400, "the body must be a JSON object; /openapi.json gives its fields")
    try:
        return form.model_validate(value)
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
        where = ".".join(map(str, first["loc"]))[:_LONGEST_NAME] or "the body"
        problem = first["msg"]
        if first["type"] == "extra_forbidden":
            problem = f"no such field; the fields are {', '.join(form.model_fields)}"
        raise Refusal(400, f"{where}: {problem}") from None


def encode(value: Any, *, size: int = 0) -> bytes:
    """`size` is that of the request. The fast encoder holds Python's lock from start to end."""
    pieces = [_ENCODER.encode(value)] if size <= 10 * SMALL_BYTES else _ENCODER.iterencode(value)
    encoded = bytearray()
    for piece in pieces:
        encoded += piece.encode()
    return bytes(encoded)


async def reply(size: int, build: Callable[[], Any]) -> Response:
    """The JSON reply to a request of `size` bytes."""
    body = await aside(size, lambda: encode(build(), size=size))
    return Response(body, media_type="application/json")


def json_body(form: type[BaseModel]) -> dict[str, Any]:
    """The OpenAPI entry of a route that calls `parse`."""
    schema = {"$ref": f"#/components/schemas/{form.__name__}"}
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


def _values_in(body: bytes) -> int:
    """About how many, from the commas and brackets outside strings."""
    unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    # A value has at most four quotes, with its key.
    if (quotes := unescaped.count(b'"')) > 4 * MOST_VALUES:
        return quotes
    structure = b"".join(unescaped.split(b'"')[::2])
    return sum(map(structure.count, (b",", b"[", b"{")))


def _decoded(body: bytes) -> str:
    try:
        return body.decode(errors="surrogatepass")
    except UnicodeDecodeError:
        # A post cut in the middle of a character is still a post.
        return body.decode(errors="replace")


def _loaded(source: str) -> Any:
    try:
        return _DECODER.decode(source)
    except json.JSONDecodeError as error:
        problem = f"{error.msg} (character {error.pos + 1})"
    except (ValueError, RecursionError):
        problem = "it is nested too deeply, or holds a huge number"
    raise Refusal(400, f"the body is not JSON in UTF-8: {problem}")
