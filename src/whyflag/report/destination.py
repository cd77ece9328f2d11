"""Where a report goes: it appears whole or not at all, and never in place of an input."""

import os
import secrets
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from whyflag.corpora.posts import STDIN, source_name
from whyflag.errors import InputError


@contextmanager
def open_destination(path: Path | None, inputs: Iterable[str | Path] = ()) -> Iterator[BinaryIO]:
    """Open `path` for writing, or standard output for None."""
    name = "standard output" if path is None else str(path)
    existing = _status(path, sys.stdout)
    is_file = existing is not None and stat.S_ISREG(existing.st_mode)
    for source in inputs:
        status = _status(None if str(source) == STDIN else Path(source), sys.stdin)
        if is_file and existing and status and os.path.samestat(existing, status):
            raise InputError(
                f"{name}: this is also the input ({source_name(source)}); write to another file"
            )
    try:
        if path is None:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif existing and not is_file:
            # A pipe or a device such as /dev/null must be written to, not replaced.
            with path.open("wb") as stream:
                yield stream
        else:
            with _replacing(Path(os.path.realpath(path)), existing) as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(
            f"{name}: cannot write here ({error.strerror or error}); "
            "name a file in a folder that exists, is yours to write in and has room"
        ) from error


def _status(path: Path | None, standard: TextIO) -> os.stat_result | None:
    with suppress(OSError, ValueError):
        return path.stat() if path else os.fstat(standard.fileno())
    return None


@contextmanager
def _replacing(path: Path, existing: os.stat_result | None) -> Iterator[BinaryIO]:
    # Not `tempfile`, whose files only their owner can read.
    draft = path.with_name(f".whyflag-{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as stream:
            if existing:
                draft.chmod(stat.S_IMODE(existing.st_mode))
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
