"""What every request passes through: limits on its body, its refusal, and its metrics."""

import asyncio
import time
import zlib
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whyflag.server.bodies import encode
from whyflag.server.limits import Limits
from whyflag.server.log import fault
from whyflag.server.refusal import Refusal, overloaded
from whyflag.server.service import Service

LINGER_SECONDS = 5
HUNG_UP = 499  # nginx's status for a client that left before its reply
_GZIP = 16 + zlib.MAX_WBITS


class OversizedBody(Refusal):
    def __init__(self, size: int, limit: int) -> None:
        super().__init__(413, f"the body is over the limit of {limit:,} bytes; send less at once")
        self.size = size


class Gate:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service
        self._bodies: set[_Body] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, status = time.perf_counter(), HUNG_UP
        headers = Headers(scope=scope)
        body = _Body(receive, headers, self._service.limits, self._bodies)

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        refused = None
        try:
            self._service.access.refuse_web_page(headers)
            await self._app(scope, body.receive, send_noting_status)
        except ClientDisconnect:
            pass
        except Refusal as refusal:
            refused = _reply_to(refusal)
            # One raised in a thread would keep the body, through a cycle, until a collection.
            refusal.__traceback__ = refusal.__context__ = None
            if refusal.code == 429:
                self._service.log.warn("Overloaded: some requests are being refused with 429")
        except Exception as error:
            self._service.log.warn(f"A request failed with {fault(error)}")
            refused = _reply_to(Refusal(500, "a fault in whyflag; the server's log says where"))
        finally:
            self._bodies.discard(body)
        route = getattr(scope.get("route"), "path", "other")
        self._service.metrics.requests.labels(
            route, refused.status_code if refused else status
        ).inc()
        self._service.metrics.seconds.labels(route).observe(time.perf_counter() - began)
        if refused:
            await _send_and_linger(refused, body, send)


class _Body:
    """Counts a request's body as it streams in, whatever its headers promised."""

    def __init__(
        self, receive: Receive, headers: Headers, limits: Limits, large_bodies: set["_Body"]
    ) -> None:
        self._receive, self._headers = receive, headers
        self._limits, self._large_bodies = limits, large_bodies
        self._deadline = asyncio.get_running_loop().time() + limits.read_seconds
        self._encoding = headers.get("content-encoding", "identity").lower()
        self._inflater = zlib.decompressobj(_GZIP) if self._encoding == "gzip" else None
        self._sent = self.size = 0
        self.ended = False

    async def receive(self) -> Message:
        most = self._limits.body_bytes
        if (promised := int(self._headers.get("content-length", 0))) > most:
            raise OversizedBody(promised, most)
        if self._encoding not in ("identity", "gzip"):
            raise Refusal(415, "send the body as it is, or with Content-Encoding: gzip")
        try:
            async with asyncio.timeout_at(self._deadline):
                message = await self._next()
        except TimeoutError:
            problem = f"the body did not arrive within {self._limits.read_seconds:g} s"
            raise Refusal(408, problem, headers={"Connection": "close"}) from None
        chunk = message.get("body", b"")
        self._sent += len(chunk)
        if self._inflater:  # Google's Java client compresses what it sends.
            try:
                chunk = self._inflater.decompress(chunk, most + 1 - self.size)
            except zlib.error:
                raise Refusal(400, "the body is not gzip, though its header says so") from None
        self.size += len(chunk)
        if max(self.size, self._sent) > most:
            raise OversizedBody(max(self.size, self._sent), most)
        if self.size > self._limits.small_body_bytes:
            self._large_bodies.add(self)
            if sum(body.size for body in self._large_bodies) > self._limits.held_bytes:
                raise overloaded(5)
        return {**message, "body": chunk}

    async def discard_rest(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(LINGER_SECONDS):
                while not self.ended:
                    await self._next()

    async def _next(self) -> Message:
        message = await self._receive()
        self.ended = not message.get("more_body")
        return message


def _reply_to(refusal: Refusal) -> Response:
    return Response(encode(refusal.to_dict()), refusal.code, refusal.headers, "application/json")


async def _send_and_linger(reply: Response, body: _Body, send: Send) -> None:
    """Most clients send everything before they read, and would see a reset, not the reply."""
    start = {"status": reply.status_code, "headers": reply.raw_headers}
    await send({"type": "http.response.start", **start})
    await send({"type": "http.response.body", "body": reply.body, "more_body": True})
    await body.discard_rest()
    await send({"type": "http.response.body"})
