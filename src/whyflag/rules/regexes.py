"""Users' regexes, compiled by RE2 so that they run in linear time."""

import re
from functools import lru_cache
from typing import Any
from unicodedata import normalize

import re2

from whyflag.rules.errors import RuleError

# A character class, an escape or any one character: the units in which a regex is scanned.
UNIT = re.compile(r"\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]\\\n])*+\]|\\.|.", re.DOTALL)
_ESCAPE = re.compile(r"\\.", re.DOTALL)
# RE2's own \w and \d know only ASCII.
_IN_CLASS = {r"\w": r"\pL\pM\pN_", r"\d": r"\p{Nd}", r"\D": r"\P{Nd}"}
_OUTSIDE = _IN_CLASS | {r"\w": r"[\pL\pM\pN_]", r"\W": r"[^\pL\pM\pN_]"}
_OUTSIDE |= {r"\A": "^", r"\Z": "$", r"\z": "$"}


@lru_cache(maxsize=4096)
def compile_for_lines(regex: str, *, case_sensitive: bool = False) -> Any:
    """A searcher for the whole lines of UTF-8 that match `regex`.

    One pass over all distinct labels, a line each, is far quicker than a call for each label.
    """
    options = re2.Options()
    options.case_sensitive = case_sensitive
    options.never_nl = True
    options.never_capture = True
    options.log_errors = False
    source = "".join(map(_widen, UNIT.findall(normalize("NFC", regex)))).encode(errors="replace")
    try:
        # Alone first: in brackets, `a)(b` would pass.
        re2.compile(source, options)
        return re2.compile(b"(?m)^(?:" + source + b")$", options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace").partition(":")[0]
        raise RuleError(
            f"this is not a valid regex ({reason}); put plain text in double quotes, "
            "and write .* for any word"
        ) from None


def _widen(unit: str) -> str:
    if unit.startswith("["):
        return _ESCAPE.sub(lambda escape: _IN_CLASS.get(escape[0], escape[0]), unit)
    return _OUTSIDE.get(unit, unit)
