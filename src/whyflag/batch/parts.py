"""Keeps a scan's finished rows beside its output, so that the same command goes on from there.

OUT.parts/job.json             the format's version, and a fingerprint of the scan
OUT.parts/000000001250.part    checksummed blocks, from row 1,250 (counted from 0) on
OUT.parts/draft                the output so far, which is made afresh on each run
"""

import json
import logging
import os
import re
import sys
import time
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from whyflag.batch.blocks import Block, frame, read_frame
from whyflag.batch.folders import PARTS_SUFFIX
from whyflag.batch.spec import differences
from whyflag.batch.storage import Place
from whyflag.errors import InputError
from whyflag.report.destination import cannot_write

logger = logging.getLogger(__name__)

FORMAT = 1

_JOB = "job.json"
_DRAFT = "draft"
_PART = re.compile(r"\d{12}\.part")
# A kill costs at most this share of the time so far, and a long job makes few files.
_SHARE_AT_RISK = 0.02
_MOST_SECONDS_AT_RISK = 30
_MOST_BYTES_HELD = 4_000_000


class Parts:
    def __init__(self, output: Place) -> None:
        real = Path(os.path.realpath(output)) if isinstance(output, Path) else output
        self.folder = real.with_name(real.name + PARTS_SUFFIX)
        self.draft = self.folder / _DRAFT
        self.rows = 0  # how many are safe
        self._output = output

    @contextmanager
    def claimed(self, fingerprint: Mapping[str, str], *, restart: bool) -> Iterator[None]:
        """Take the folder for one scan. It is removed at the end, unless it is of use."""
        with ExitStack() as held:
            try:
                self.folder.mkdir(0o700, exist_ok=True)
                held.enter_context(self._locked())
                self._adopt(fingerprint, restart)
            except OSError as error:
                raise cannot_write(self._output, error) from error
            try:
                yield
            except BaseException:
                with suppress(OSError):
                    if not self._parts():
                        self.remove()
                raise
            self.remove()

    def kept(self) -> Iterator[Block]:
        """The blocks of earlier runs, up to the first gap or damage."""
        start = -1
        while start != self.rows and self._part(start := self.rows).is_file():
            with self._part(start).open("rb") as stream:
                while packed := read_frame(stream):
                    block = Block.unpack(packed)
                    self.rows += block.tally.rows
                    yield block

    def keeping(self, blocks: Iterable[Block]) -> Generator[Block, None, None]:
        """Pass on the blocks that follow `kept`, and save them every so often."""
        began = saved = time.monotonic()
        held: list[Block] = []
        size = 0
        try:
            for block in blocks:
                held.append(block)
                size += len(block.content)
                now = time.monotonic()
                due = saved + min((now - began) * _SHARE_AT_RISK, _MOST_SECONDS_AT_RISK)
                if now >= due or size >= _MOST_BYTES_HELD:
                    # Emptied first, or Ctrl-C just after the save would have them saved twice.
                    full, held = held, []
                    self._save(full)
                    size, saved = 0, time.monotonic()
                yield block
        except BaseException:
            with suppress(OSError):
                self._save(held)
            raise

    def remove(self) -> None:
        # The fingerprint goes last, so that no part is ever without one.
        self._delete(*self._parts(), self.draft, self.folder / _JOB)
        with suppress(OSError):
            self.folder.rmdir()

    def _save(self, blocks: list[Block]) -> None:
        # No draft and no sync: the checksums tell how far a part is good.
        if blocks:
            self._part(self.rows).write_bytes(b"".join(frame(block.pack()) for block in blocks))
            self.rows += sum(block.tally.rows for block in blocks)

    def _adopt(self, fingerprint: Mapping[str, str], restart: bool) -> None:
        names = [entry.name for entry in self._entries() if not entry.name.startswith(".")]
        if _JOB not in names and any(not _PART.fullmatch(name) for name in names):
            raise InputError(
                f"{self.folder}: a scan keeps its finished rows here, but this folder holds "
                "something else; move it, or choose another output"
            )
        if self._parts() and not restart:
            if problem := self._misfit(fingerprint):
                raise InputError(
                    f"{self.folder} holds the finished rows of an earlier scan, {problem}. "
                    "Repeat that scan as it was to finish it, add --restart to drop its rows, "
                    "or choose another output"
                )
            self._delete(self.draft)
        else:
            self._delete(*self._parts(), self.draft)
            job = {"format": FORMAT, "fingerprint": fingerprint}
            (self.folder / _JOB).write_bytes(json.dumps(job, indent=2).encode())

    def _misfit(self, fingerprint: Mapping[str, str]) -> str | None:
        try:
            job = json.loads((self.folder / _JOB).read_bytes())
            if job["format"] != FORMAT:
                return f"in format {job['format']}, and this release reads format {FORMAT}"
            differing = differences(fingerprint, job["fingerprint"])
        except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
            return f"whose {_JOB} is missing or damaged"
        return f"which differed from this one in {differing}" if differing else None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """The system lifts this lock when the process ends, in whatever way."""
        if sys.platform == "win32" or not isinstance(self.folder, Path):
            yield
            return
        import fcntl

        descriptor = os.open(self.folder, os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(
                    f"{self._output}: another scan is writing this file; "
                    "wait for it, or choose another output"
                ) from None
            except OSError:
                logger.debug("%s is on a file system without locks", self.folder)
            yield
        finally:
            os.close(descriptor)

    def _part(self, first_row: int) -> Place:
        return self.folder / f"{first_row:012}.part"

    def _entries(self) -> list[Place]:
        try:
            return list(self.folder.iterdir())
        except FileNotFoundError:  # An object store has no empty folders.
            return []

    def _parts(self) -> list[Place]:
        return [entry for entry in self._entries() if _PART.fullmatch(entry.name)]

    def _delete(self, *files: Place) -> None:
        for file in files:
            with suppress(FileNotFoundError):
                file.unlink()
