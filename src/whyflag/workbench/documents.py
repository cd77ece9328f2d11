"""Files that the workbench shares with editors and other programs, and the undoing of its edits."""

import hashlib
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from whyflag.errors import InputError, WhyflagError
from whyflag.rules.files import read_rule_text, write_rule_text

Value = TypeVar("Value")
# The oldest steps are forgotten once their texts add up to this.
_CHARACTERS_REMEMBERED = 200_000_000


class ConflictError(InputError):
    """What a page meant to change is no longer as that page saw it."""


def fingerprint(*values: object) -> str:
    """A short stand-in for values, which a page sends back to say what it saw."""
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:16]


class Document(Generic[Value]):
    """A file's text and what it means. `problem` is set while the file cannot be used.

    An `optional` file counts as `blank` until something is written to it.
    """

    def __init__(
        self, path: Path, parse: Callable[..., Value], *, blank: str, optional: bool = False
    ) -> None:
        self.path, self._parse, self._blank, self._optional = path, parse, blank, optional
        self._stamp = self._current_stamp()
        self.text = self._read()
        self.value = parse(self.text, source=str(path))
        self.problem = ""

    def refresh(self, *, force: bool = False) -> bool:
        """Take in a change from outside, and say whether the text changed."""
        stamp = self._current_stamp()
        if stamp == self._stamp and not force:
            return False
        self._stamp, before = stamp, self.text
        try:
            if (text := self._read()) != before:
                self.value, self.text = self._parse(text, source=str(self.path)), text
            self.problem = ""
        except WhyflagError as error:
            self.problem = str(error)
        return self.text != before

    def write(self, text: str) -> None:
        """On disk when this returns. It fails if the file no longer holds `self.text`."""
        value = self._parse(text, source=str(self.path))
        write_rule_text(text, self.path, replacing=None if self._is_absent() else self.text)
        # The stamp is left to the next refresh: another program may have written since.
        self.text, self.value = text, value

    def _read(self) -> str:
        text = "" if self._is_absent() else read_rule_text(self.path)
        return text if text or not self._optional else self._blank

    def _is_absent(self) -> bool:
        return self._optional and not self.path.exists()

    def _current_stamp(self) -> tuple[int, int, int] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino


@dataclass(frozen=True)
class Step:
    """One edit, with a description such as "Added the rule pests"."""

    description: str
    document: Document[Any]
    before: str
    after: str
    id: str = field(default_factory=lambda: secrets.token_hex(8))


class History:
    """The edits that can be undone and redone, latest last."""

    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []

    def apply(self, description: str, document: Document[Any], text: str) -> None:
        if text == document.text:
            return
        step = Step(description, document, document.text, text)
        document.write(text)
        self.done.append(step)
        self.undone.clear()
        while sum(len(each.before) for each in self.done[1:]) > _CHARACTERS_REMEMBERED:
            del self.done[0]

    def undo(self, step_id: str) -> Step:
        step = _latest(self.done, step_id)
        step.document.write(step.before)
        self.undone.append(self.done.pop())
        return step

    def redo(self, step_id: str) -> Step:
        step = _latest(self.undone, step_id)
        step.document.write(step.after)
        self.done.append(self.undone.pop())
        return step

    def forget(self, document: Document[Any]) -> None:
        """After a change from outside, which going back to an older text would wipe out."""
        for steps in (self.done, self.undone):
            steps[:] = [step for step in steps if step.document is not document]


def _latest(steps: list[Step], step_id: str) -> Step:
    if not steps or steps[-1].id != step_id:
        raise ConflictError(
            "Something was changed in another tab or an editor since then, so nothing was done."
        )
    return steps[-1]
