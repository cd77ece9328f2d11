"""JSON Lines, and JSON lists of any length, read one post at a time."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from whyflag.corpora.columns import ColumnError, Columns, has_column, locate
from whyflag.corpora.decoding import MAX_ROW_CHARS, split_lines
from whyflag.corpora.rows import ID, TEXT, TOO_LONG, RawRow
from whyflag.errors import InputError

# People's files hold raw tabs inside strings, which the standard forbids.
_DECODER = json.JSONDecoder(strict=False)
_STRUCTURE = re.compile(r'\\.?|["{}\[\],\n]', re.DOTALL)
_JSON_START = re.compile(r'\{\s*("|$)|\[\s*(["{]|\]?\s*$)')
_LIST_KEY = re.compile(
    r'"(posts|comments|messages|tweets|texts|data|items|records|results|rows)"\s*:\s*\[', re.I
)
# With no text in this many first rows, the file's columns are at fault and not the rows.
_PATIENCE = 50


def starts_as_json(head: str) -> bool:
    """Whether text opens as JSON, broken or not, and not as a post such as `["lol"] nice`."""
    head = head.lstrip()
    if not _JSON_START.match(head):
        return False
    line, ended, _ = head.partition("\n")
    try:
        value, end = _DECODER.raw_decode(head)
    except (ValueError, RecursionError):
        return not ended or '":' in line or line.rstrip()[-1] in '[]{},"'
    # After an object, a line that is not JSON is only a bad row.
    after = (head if isinstance(value, list) else line)[end:].strip()
    return not after or after[0] in "[{,"


def read_json(blocks: Iterator[str], columns: Columns) -> Iterator[RawRow]:
    """Read a list, a list under a key such as "posts", or one object after another."""
    head = next(blocks, "")
    start = len(head) - len(head.lstrip())
    if head.startswith("[", start):
        opening = start + 1
    elif _one_per_line(head, columns):
        return read_json_lines(split_lines(chain([head], blocks)), columns)
    else:
        opening = _inner_list(head, columns)
    values = _split_values(chain([head[opening:]], blocks), head[:opening])
    return _read_values(values, columns)


def read_json_lines(lines: Iterable[str], columns: Columns) -> Iterator[RawRow]:
    # Files joined with `cat` have a byte-order mark at each seam.
    stripped = (line.lstrip("\ufeff").strip().removesuffix(",") for line in lines)
    values = ((f"line {number}", line) for number, line in enumerate(stripped, 1) if line)
    return _read_values(values, columns)


def _one_per_line(head: str, columns: Columns) -> bool:
    first, _, rest = head.lstrip().partition("\n")
    if rest.lstrip("\r\n").startswith("{") and not first.rstrip().endswith("["):
        return True
    return _is_post(first, columns) is True


def _inner_list(head: str, columns: Columns) -> int:
    """Where the posts begin in an object that wraps them, else 0."""
    for key in _LIST_KEY.finditer(head):
        if _is_post(head[: key.start()] + '"":0}', columns) is False:
            return key.end()
    return 0


def _is_post(source: str, columns: Columns) -> bool | None:
    """Whether a JSON object has the text column. None if it is no JSON object."""
    try:
        value = _DECODER.decode(source)
    except (ValueError, RecursionError):
        return None
    if not isinstance(value, dict):
        return None
    return has_column([key for key in value if not isinstance(value[key], list)], columns[TEXT])


def _split_values(blocks: Iterator[str], opening: str) -> Iterator[tuple[str, str]]:
    """Cut out each value's source by brackets alone, so that a fault inside one stays there."""
    line = first_line = opening.count("\n") + 1
    count = depth = 0
    quoted = False
    value = carried = ""
    for block in blocks:
        block, carried, cut = carried + block, "", 0
        for token in _STRUCTURE.finditer(block):
            mark = token[0]
            line += mark.endswith("\n")
            if mark == "\n" and quoted:
                # No string runs past its line, so a quote was stray and may have hidden a brace.
                quoted = False
                tail = value[-4:] + block[max(cut, token.start() - 4) : token.start()]
                depth -= depth > 0 and tail.rstrip(", \r").endswith("}")
            if mark == "\\":  # An escape, split between two blocks.
                block, carried = block[:-1], mark
            elif mark == '"':
                quoted = not quoted
            elif not quoted:
                depth += (mark in "{[") - (mark in "}]")
                if depth <= 0 and mark in ",]}\n":
                    value += block[cut : token.end() if depth == 0 else token.start()]
                    if source := value.strip().removesuffix(","):
                        count += 1
                        yield f"item {count} (line {first_line})", source
                    value, cut, first_line = "", token.end(), line
                if depth < 0:
                    _refuse_leftovers(chain([block[cut:]], blocks), opening, line)
                    return
        if len(value) <= MAX_ROW_CHARS:
            value += block[cut:]
    if opening or value.strip():
        raise InputError(
            f"the JSON is never closed from line {first_line} on; look there for a missing quote "
            "or bracket, or export the file again"
        )


def _refuse_leftovers(blocks: Iterable[str], opening: str, line: int) -> None:
    """Only the end of the wrapping object may follow the list; anything else could be posts."""
    rest = ""
    for block in blocks:
        if len(rest := rest + block) > MAX_ROW_CHARS:
            break
    try:
        _DECODER.decode(f"{opening}]{rest}")
        if not _LIST_KEY.search(rest):
            return
    except (ValueError, RecursionError):
        pass
    raise InputError(
        f"more follows the list that ends on line {line}; keep all the posts in one list, "
        "or save one post a line as JSON Lines"
    )


def _read_values(values: Iterable[tuple[str, str]], columns: Columns) -> Iterator[RawRow]:
    @lru_cache(maxsize=64)
    def positions(keys: tuple[str, ...]) -> dict[str, int]:
        return locate(keys, columns)

    held: list[RawRow] = []
    missing: ColumnError | None = None
    proven = False
    for place, source in values:
        value, problem = _parse(source)
        if problem:
            row = RawRow(place, problem=problem)
        elif isinstance(value, str):
            row = RawRow(place, {TEXT: value})
        elif isinstance(value, dict):
            cells = list(value.values())
            try:
                row = RawRow(place, {key: cells[at] for key, at in positions(tuple(value)).items()})
            except ColumnError as error:
                missing = missing or error
                row = RawRow(place, _id_only(value, columns), str(error))
        else:
            row = RawRow(place, problem='expected an object such as {"text": "..."}, or a string')
        held.append(row)
        proven = proven or not row.problem
        if proven or not missing:
            yield from held
            held.clear()
        elif len(held) >= _PATIENCE:
            break
    if missing and not proven:
        raise missing


def _parse(source: str) -> tuple[object, str | None]:
    if len(source) > MAX_ROW_CHARS:
        return None, TOO_LONG
    try:
        return _DECODER.decode(source), None
    except json.JSONDecodeError as error:
        return None, f"broken JSON ({error.msg}: character {error.pos + 1}); mend or remove it"
    except (ValueError, RecursionError):
        return None, "the JSON is nested too deeply or holds a huge number; mend or remove it"


def _id_only(value: dict[str, object], columns: Columns) -> dict[str, object]:
    keys = list(value)
    if not has_column(keys, columns[ID]):
        return {}
    return {ID: value[keys[locate(keys, {ID: columns[ID]})[ID]]]}
