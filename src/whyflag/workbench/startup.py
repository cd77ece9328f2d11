"""Parses the corpus behind a page that is already open, so that the wait shows its progress."""

import gc
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

from whyflag.syntax.inputs import NamedParser
from whyflag.workbench.corpus import Corpus
from whyflag.workbench.workspace import Files, Workspace

logger = logging.getLogger(__name__)

# A quick start then shows the workbench itself, with no progress page before it.
_SECONDS_TO_WAIT = 1.0
_SECONDS_BETWEEN_REPORTS = 5


class NotReadyError(Exception):
    """The corpus is still being parsed, or could not be."""


@contextmanager
def without_collecting() -> Iterator[None]:
    """For making millions of words that all stay. Looking for garbage would double the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


class Startup:
    def __init__(
        self,
        corpus: Corpus,
        files: Files,
        *,
        parser: str = "default",
        model: str = "default",
        annotator: str = "",
    ) -> None:
        self.corpus, self._files = corpus, files
        self._options = {"parser": parser, "model": model, "annotator": annotator}
        self.parsed, self.total = 0, len(corpus.posts)
        self.error: Exception | None = None
        self._space: Workspace | None = None
        self._finished = Event()
        self._reported = time.monotonic()

    def run(self) -> None:
        """Sets `error` if it fails."""
        try:
            with without_collecting():
                parser = NamedParser(self._options["parser"], cached=True)
                gold = self.corpus.index(parser, self._report)
                self.parsed = self.total
                # Now, or the first edit would wait for it.
                gold.index.prepare()
                self._space = Workspace(self.corpus, gold, self._files, **self._options)
        except Exception as error:  # raised again in the thread that serves
            self.error = error
        self._finished.set()

    def workspace(self) -> Workspace:
        if not self._finished.wait(_SECONDS_TO_WAIT) or self._space is None:
            raise NotReadyError
        return self._space

    def _report(self, parsed: int, total: int) -> None:
        self.parsed, self.total = parsed, total
        if time.monotonic() - self._reported > _SECONDS_BETWEEN_REPORTS:
            self._reported = time.monotonic()
            logger.info(f"Parsed {parsed:,} of {total:,} posts")
