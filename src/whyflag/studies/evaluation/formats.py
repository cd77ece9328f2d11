"""The forms that an evaluation can be written in."""

import json
from collections.abc import Callable
from pathlib import Path

from whyflag.errors import InputError
from whyflag.studies.evaluation.as_html import to_html
from whyflag.studies.evaluation.as_latex import to_latex
from whyflag.studies.evaluation.as_text import to_text
from whyflag.studies.evaluation.study import Evaluation

Writer = Callable[[Evaluation], str]


def to_json(evaluation: Evaluation) -> str:
    return json.dumps(evaluation.to_dict(), indent=2, allow_nan=False) + "\n"


_WRITERS: dict[str, Writer] = {"text": to_text, "json": to_json, "latex": to_latex, "html": to_html}
_ENDINGS = {".txt": "text", ".json": "json", ".tex": "latex", ".html": "html", ".htm": "html"}


def writer_named(name: str) -> Writer:
    if name.lower() not in _WRITERS:
        raise InputError(f"--format is {name!r}; choose from: {', '.join(_WRITERS)}")
    return _WRITERS[name.lower()]


def writer_for(path: Path, otherwise: str | None = None) -> Writer:
    """By the file's ending."""
    if name := _ENDINGS.get(path.suffix.lower(), otherwise):
        return writer_named(name)
    raise InputError(f"{path}: end the name in one of {', '.join(_ENDINGS)}, or give --format")
