"""Log lines that a request can cause. They hold nothing of it, and it cannot flood them."""

import logging
import time
import traceback

logger = logging.getLogger(__name__)

QUIET_SECONDS = 60
MOST_LINES = 100


class SparseLog:
    """Each warning at most once a minute, and only so many different ones."""

    def __init__(self) -> None:
        self._since = time.monotonic()
        self._said: set[str] = set()

    def warn(self, line: str) -> None:
        if time.monotonic() - self._since > QUIET_SECONDS:
            self._since, self._said = time.monotonic(), set()
        if line not in self._said and len(self._said) < MOST_LINES:
            self._said.add(line)
            logger.warning("%s", line)


def fault(error: Exception) -> str:
    """Where an error was raised. Its message is left out, since it may quote a post."""
    return f"{type(error).__name__} at\n{''.join(traceback.format_tb(error.__traceback__))}"
