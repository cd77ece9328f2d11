"""Google's batch format: HTTP messages as the parts of a multipart/mixed body.

The standard library's parser is not used: it takes seconds over a large body, and recurses.
"""

import re
import secrets
from collections.abc import Iterable, Mapping
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import unquote

from whyflag.server.perspective.messages import invalid
from whyflag.server.refusal import Refusal

_BOUNDARY = re.compile(
    r'multipart/mixed\s*;.*?\bboundary=(?:"([^"]{1,200})"|([^\s;"]{1,200}))', re.I
)
_BLANK_LINE = re.compile(rb"\n\r?\n")
_FOLD = re.compile(r"\r?\n(?=[ \t])")
_MOST_HEAD_BYTES = 4000


class Part(NamedTuple):
    id: str
    method: str
    path: str
    query: str
    headers: Mapping[str, str]
    body: bytes


def read_parts(content_type: str, body: bytes, *, most: int) -> list[Part]:
    if not (found := _BOUNDARY.match(content_type)):
        raise invalid("A batch needs the header Content-Type: multipart/mixed; boundary=...")
    delimiter = b"\n--" + (found[1] or found[2]).encode("latin-1")
    _, *pieces = (b"\n" + body).split(delimiter, most + 2)
    if len(pieces) > most + 1:
        raise Refusal(413, f"the batch holds over {most:,} calls; send fewer")
    if len(pieces) < 2 or not pieces[-1].startswith(b"--"):
        raise invalid("The batch holds no calls, or does not end with its boundary.")
    return [_part(piece) for piece in pieces[:-1]]


def write_parts(replies: Iterable[tuple[Part, int, bytes]]) -> tuple[str, bytes]:
    """The content type and the body, from each part's status and JSON."""
    boundary = f"batch_{secrets.token_hex(16)}"
    pieces = []
    for part, status, body in replies:
        head = [f"--{boundary}", "Content-Type: application/http"]
        if part.id:
            head.append(f"Content-ID: <response-{part.id}>")
        head += ["", f"HTTP/1.1 {status} {HTTPStatus(status).phrase}"]
        head += ["Content-Type: application/json; charset=UTF-8", f"Content-Length: {len(body)}"]
        pieces += ["\r\n".join([*head, "", ""]).encode(), body, b"\r\n"]
    pieces.append(f"--{boundary}--\r\n".encode())
    return f"multipart/mixed; boundary={boundary}", b"".join(pieces)


def _part(piece: bytes) -> Part:
    _, wrapper, message = _split(piece)
    request_line, headers, body = _split(message)
    method, _, rest = request_line.partition(" ")
    path, _, query = rest.partition(" ")[0].partition("?")
    name = re.sub("[^ -~]", "", wrapper.get("content-id", "")).strip("<>")
    return Part(name, method, unquote(path), query, headers, body)


def _split(message: bytes) -> tuple[str, dict[str, str], bytes]:
    """A message's first line, its headers and its body."""
    blank = _BLANK_LINE.search(message, 0, _MOST_HEAD_BYTES)
    head, body = (message[: blank.start()], message[blank.end() :]) if blank else (b"", b"")
    first, *lines = _FOLD.sub("", head.decode("latin-1")).split("\n")
    fields = (line.partition(":") for line in lines)
    return first.strip(), {name.lower(): value.strip() for name, _, value in fields}, body
