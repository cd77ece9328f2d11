"""Serves the workbench on loopback, and finds the files of the bundled example."""

import errno
import logging
import os
import socket
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread

import uvicorn

from whyflag.errors import InputError
from whyflag.workbench.app import create_app
from whyflag.workbench.startup import Startup
from whyflag.workbench.workspace import Files

logger = logging.getLogger(__name__)

EXAMPLE = Path(__file__).with_name("example")
DEFAULT_PORT = 8765
_HOST = "127.0.0.1"


def example_files(rules: Path | None) -> Files:
    """The example's rules are copied, by default among the user's data, and edited there."""
    if rules is None:
        base = Path(os.environ.get("XDG_DATA_HOME", ""))
        folder = (base if base.is_absolute() else Path.home() / ".local" / "share") / "whyflag"
        folder.mkdir(parents=True, exist_ok=True)
        rules = folder / "example.toml"
    return Files(rules, first_text=(EXAMPLE / "rules.toml").read_text(encoding="utf-8"))


def listen(port: int | None) -> socket.socket:
    """Without a port the usual one, or any if that is taken."""
    try:
        return socket.create_server((_HOST, DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        reason = "is in use" if error.errno == errno.EADDRINUSE else "cannot be opened"
        raise InputError(f"port {port} {reason}; choose another with --port") from None


def address_of(listener: socket.socket) -> str:
    return f"http://{_HOST}:{listener.getsockname()[1]}/"


def serve(startup: Startup, listener: socket.socket, *, browser: bool) -> None:
    """Until interrupted."""
    config = uvicorn.Config(
        create_app(startup),
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    # Or each small answer would wait 40 ms for the browser to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def load() -> None:
        startup.run()
        if startup.error:
            server.should_exit = True
        else:
            logger.info("Ready. Press Ctrl+C to stop; every edit is saved as you make it.")
            startup.workspace().subgraphs()

    Thread(target=load, daemon=True).start()
    if browser:
        Thread(target=webbrowser.open, args=[address_of(listener)], daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run([listener])
    if startup.error:
        raise startup.error
