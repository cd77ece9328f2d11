"""Keeps other sites that are open in the same browser from reading or changing anything."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whyflag.text.post import MAX_POST_BYTES

# Room for the largest post with every character escaped.
MAX_REQUEST_BYTES = 8 * MAX_POST_BYTES
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = _refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_guarded)


def _refusal(scope: Scope) -> PlainTextResponse | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    # Under another name, this may be a site whose address was pointed at this machine.
    if not _LOOPBACK.fullmatch(host):
        return PlainTextResponse("Open the workbench at 127.0.0.1 or localhost.", 403)
    is_foreign = headers.get("origin", f"http://{host}").lower() != f"http://{host}".lower()
    # A browser sends no Origin for a link, an image or a script, but it does say where they are.
    is_linked = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    at_front_door = (scope["method"], scope["path"], headers.get("sec-fetch-dest")) == (
        "GET",
        "/",
        "document",
    )
    if is_foreign or (is_linked and not at_front_door):
        return PlainTextResponse("The workbench answers only its own pages.", 403)
    if scope["method"] in ("GET", "HEAD"):
        return None
    # No form can send JSON, and no other site's script may without asking first.
    if headers.get("content-type", "").partition(";")[0].strip() != "application/json":
        return PlainTextResponse("Send JSON, as application/json.", 415)
    length = headers.get("content-length", "")
    if "transfer-encoding" in headers or not length.isdecimal():
        return PlainTextResponse("Give a Content-Length.", 411)
    if int(length) > MAX_REQUEST_BYTES:
        return PlainTextResponse("That is too long; a post may have up to 1 MB.", 413)
    return None
