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
def open_destination(
    path: Path | None, inputs: Iterable[str | Path] = (), *, draft: Path | None = None
) -> Iterator[BinaryIO]:
    """Open `path` for writing, or standard output for None.

    The content grows in `draft`, by default a hidden file beside `path`.
    """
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
            with _replacing(Path(os.path.realpath(path)), existing, draft) as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise cannot_write(name, error) from error


def cannot_write(name: object, error: OSError) -> InputError:
    return InputError(
        f"{name}: cannot write here ({error.strerror or error}); "
        "name a file in a folder that exists, is yours to write in and has room"
    )


def draft_name() -> str:
    return f".whyflag-{secrets.token_hex(6)}.part"


def _status(path: Path | None, standard: TextIO) -> os.stat_result | None:
    with suppress(OSError, ValueError):
        return path.stat() if path else os.fstat(standard.fileno())
    return None


@contextmanager
def _replacing(
    path: Path, existing: os.stat_result | None, draft: Path | None
) -> Iterator[BinaryIO]:
    # Not `tempfile`, whose files only their owner can read.
    draft = draft or path.with_name(draft_name())
    try:
        with draft.open("xb") as stream:
            if existing:
                draft.chmod(stat.S_IMODE(existing.st_mode))
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
        _sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def _sync_folder(folder: Path) -> None:
    """Make a rename outlast a power cut, on the systems that can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
