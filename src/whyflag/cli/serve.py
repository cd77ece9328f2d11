"""`whyflag serve`: decisions over HTTP."""

from pathlib import Path
from typing import Annotated

import typer

from whyflag.cli import options

# Beyond this, threads only wait for Python's lock. A larger machine runs several servers.
MOST_DEFAULT_THREADS = 4


def serve(
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any address but loopback needs an API key.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")
    ] = 8000,
    api_key_file: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Holds the API key. Or set WHYFLAG_API_KEY."),
    ] = None,
    api_key: Annotated[
        str | None,
        typer.Option(metavar="KEY", help="The API key itself, which other users can see in ps."),
    ] = None,
    model: options.Model = "default",
    rules: options.Rules = None,
    shipped_rules: options.ShippedRules = True,
    threshold: options.Threshold = None,
    threads: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="By default one for each core, up to four."),
    ] = None,
) -> None:
    """Serve decisions, explanations and Perspective's API over HTTP.

    Edits of the rule files take effect without a restart.
    """
    from whyflag.detector import Detector
    from whyflag.models.runtime import usable_cores
    from whyflag.server import running
    from whyflag.server.access import find_key
    from whyflag.server.app import create_app

    key = find_key(api_key, api_key_file)
    with running.listen(host, port, key=key) as listener:
        detector = Detector.load(
            model, rules=rules, shipped_rules=shipped_rules, threshold=threshold, threads=1
        )
        threads = threads or min(usable_cores(), MOST_DEFAULT_THREADS)
        app = create_app(detector, key=key, threads=threads)
        access = "with an API key" if key else "with no API key"
        banner = f"Serving {detector.name} on {running.url_of(listener)} {access}"
        running.serve(app, listener, banner=banner)
