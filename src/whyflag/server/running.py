"""Takes an address, and serves on it until SIGTERM or Ctrl-C."""

import asyncio
import errno
import logging
import os
import re
import signal
import socket
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from whyflag.errors import InputError
from whyflag.server.access import require_key_off_loopback
from whyflag.server.process import tune_for_serving

logger = logging.getLogger(__name__)

# Longer than the minute for which proxies keep a connection, so that none reuses one as it closes.
IDLE_SECONDS = 75
# For a client to send a request, or to take some of its reply.
STALL_SECONDS = 40
MOST_HEADER_BYTES = 64_000
_HTTP2_OFFER = re.compile(rb"\r\nupgrade: *h2c", re.IGNORECASE)


def listen(host: str, port: int, *, key: str | None) -> socket.socket:
    """A listening socket. Port 0 takes any that is free."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InputError(f"{host!r} is not an address; give one such as 127.0.0.1") from None
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    require_key_off_loopback(str(address[0]), key)
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            problem = "it is in use; stop the program that has it, or choose another with --port"
        else:
            problem = f"{os.strerror(error.errno or 0)}; check --host and --port"
        raise InputError(f"cannot listen on port {port} of {host}: {problem}") from None
    # Connections inherit both. Without the first, a reply's body can wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, STALL_SECONDS * 1000)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def web_server(app: ASGIApp) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            app,
            http=_Connection,
            ws="none",
            access_log=False,  # it would hold ?key=
            log_config=None,
            log_level="error",
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=IDLE_SECONDS,
        )
    )


def serve(app: ASGIApp, listener: socket.socket, *, banner: str) -> None:
    """Tunes the interpreter and takes the signals, so the process should do nothing else."""
    server = web_server(app)
    # uvicorn finishes the requests in hand, then passes the signal to the handler that it found.
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: setattr(server, "should_exit", True))
    tune_for_serving()
    logger.info("%s", banner)
    server.run([listener])
    logger.info("Stopped")


class _Connection(HttpToolsProtocol):
    """uvicorn alone would wait for a request for ever, and hold headers of any length."""

    _timer: asyncio.TimerHandle | None = None
    _unparsed = 0  # the bytes since the parser last gave whole headers or some body
    _in_body = False

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._expect_request()

    def data_received(self, data: bytes) -> None:
        if not self._in_body:
            # Java's client offers HTTP/2 by default, and uvicorn would then lose the body.
            head, blank, rest = data.partition(b"\r\n\r\n")
            data = _HTTP2_OFFER.sub(b"", head) + blank + rest
        self._unparsed += len(data)
        self._expect_request()
        super().data_received(data)
        if self._unparsed > MOST_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The headers are over {MOST_HEADER_BYTES:,} bytes.")

    def on_headers_complete(self) -> None:
        self._unparsed, self._in_body = 0, True
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._unparsed = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._in_body = False
        self._stop_timer()
        super().on_message_complete()
        if self.cycle.response_complete:  # it was refused early, and uvicorn's own timer is off
            self._expect_request()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        super().connection_lost(exc)

    def _expect_request(self) -> None:
        self._timer = self._timer or self.loop.call_later(STALL_SECONDS, self.transport.abort)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
