"""Puts edited rule files into effect while the service runs."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

from whyflag.detector import Detector
from whyflag.errors import WhyflagError
from whyflag.rules.errors import RuleError
from whyflag.rules.files import read_rule_text
from whyflag.server.log import fault
from whyflag.server.metrics import Metrics

logger = logging.getLogger(__name__)

# Polling sees what file events miss: a swapped symbolic link, a mounted volume, a network share.
POLL_SECONDS = 0.25


class LiveDetector:
    """`detector` always has a whole set of rules: the latest that could be loaded."""

    def __init__(self, detector: Detector, metrics: Metrics) -> None:
        self.detector = detector
        self.stale = False
        self._metrics = metrics
        self._seen = self._tried = self._stamps()

    @contextmanager
    def watching(self) -> Iterator[None]:
        stop = Event()

        def watch() -> None:
            while self.detector.rule_files and not stop.wait(POLL_SECONDS):
                self.poll()

        thread = Thread(target=watch, name="whyflag-rules", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def poll(self) -> None:
        """Files are read only once they have stood still since the last poll."""
        before, self._seen = self._seen, self._stamps()
        if self._seen != before or self._seen == self._tried:
            return
        outcome = self._load()
        if self._stamps() != self._seen:
            return
        self._tried = self._seen
        if isinstance(outcome, str):
            logger.error("The old rules are still running, because %s", outcome)
        else:
            self.detector = outcome
            logger.info("Reloaded the rules of %s", ", ".join(map(str, outcome.rule_files)))
        self.stale = isinstance(outcome, str)
        self._metrics.stale.set(self.stale)
        self._metrics.reloads.labels("failed" if self.stale else "loaded").inc()

    def _load(self) -> Detector | str:
        """The detector with the files' rules, or what is wrong with them."""
        try:
            for file in self.detector.rule_files:
                # An editor empties a file before it writes it, and a full disk leaves it so.
                if not read_rule_text(file).strip():
                    raise RuleError(f"{file} is empty; write its rules again")
            return self.detector.reload_rules()
        except WhyflagError as error:
            return f"the edited ones could not be loaded: {error}"
        except Exception as error:
            return f"loading the edited ones failed with {fault(error)}"

    def _stamps(self) -> list[tuple[int, ...]]:
        return [_stamp(file) for file in self.detector.rule_files]


def _stamp(file: Path) -> tuple[int, ...]:
    try:
        found = file.stat()
    except OSError:
        return ()
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
