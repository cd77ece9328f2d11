"""Writes and edits the text of a rule file. What an edit does not touch stays byte for byte.

Each function takes the text and returns the new text, so undoing an edit is keeping the old one.
"""

import re
import tomllib
from typing import Any

import tomlkit

from whyflag.rules.errors import RuleError
from whyflag.rules.pattern import WordList
from whyflag.rules.rule import Rule, RuleSet
from whyflag.rules.toml_file import RULE_HEADER, parse_toml, rule_to_table, settings_to_table

_LINE_WIDTH = 80
_WHOLE = slice(None)
_LISTS_HEADER = re.compile(r"[ \t]*\[[ \t]*lists[ \t]*\]")
_ANY_HEADER = re.compile(r"^[ \t]*\[", re.MULTILINE)


def format_toml(rules: RuleSet) -> str:
    parts = [_format_keys(settings_to_table(rules))]
    if rules.lists:
        parts.append("[lists]\n" + _format_keys({w.name: list(w.words) for w in rules.lists}))
    return "\n".join([*parts, *map(_format_rule, rules.rules)])


def add_rule(text: str, rule: Rule) -> str:
    """Add a rule at the end."""
    added = "\n" * (not text.endswith("\n")) + "\n" + _format_rule(rule)
    return _checked(text + added, like=text)


def replace_rule(text: str, name: str, rule: Rule) -> str:
    """Put `rule` in the place of the one called `name`, rewriting only the keys that differ."""
    rules = parse_toml(text)
    place = rules.place(name)
    old, new = rule_to_table(rules.rules[place]), rule_to_table(rule)
    span = _section(text, RULE_HEADER, place)
    document: Any = tomlkit.parse(text[span or _WHOLE])
    table = document["rule"][0 if span else place]
    for key in old.keys() - new.keys():
        table.pop(key, None)
    for key, value in new.items():
        if value != old.get(key):
            _set(table, key, value, old.get(key))
    return _spliced(text, span, document)


def remove_rule(text: str, name: str) -> str:
    """Remove a rule, with the comment that stands right above it."""
    place = parse_toml(text).place(name)
    span = _section(text, RULE_HEADER, place)
    if span is None:
        document: Any = tomlkit.parse(text)
        del document["rule"][place]
        return tomlkit.dumps(document)
    above = text[: _with_comment(text, span).start].splitlines(keepends=True)
    if above and not above[-1].strip():
        above.pop()
    return "".join(above) + text[span.stop :]


def swap_rules(text: str, first: str, second: str) -> str:
    """Let two rules change places, each with the comment that stands right above it."""
    rules = parse_toml(text)
    places = sorted(map(rules.place, (first, second)))
    text += "\n" * (not text.endswith("\n"))
    spans = [_section(text, RULE_HEADER, place) for place in places]
    if spans[0] is None or spans[1] is None:
        raise RuleError("these rules are inline tables; reorder them in the file")
    upper, lower = _with_comment(text, spans[0]), _with_comment(text, spans[1])
    before, between, after = text[: upper.start], text[upper.stop : lower.start], text[lower.stop :]
    return _checked(before + text[lower] + between + text[upper] + after, like=text)


def set_list(text: str, words: WordList) -> str:
    """Add a word list, or replace the one of that name."""
    old = tomllib.loads(text).get("lists")
    if old is None:
        first = RULE_HEADER.search(text)
        cut = _before_comments(text, first.start()) if first else len(text)
        table = "\n[lists]\n" + _format_keys({words.name: list(words.words)})
        return _checked(text[:cut] + table + text[cut:], like=text)
    span = _section(text, _LISTS_HEADER, 0)
    document: Any = tomlkit.parse(text[span or _WHOLE])
    _set(document["lists"], words.name, list(words.words), old.get(words.name))
    return _spliced(text, span, document)


def remove_list(text: str, name: str) -> str:
    """Remove a word list. It is an error if a rule still uses it."""
    span = _section(text, _LISTS_HEADER, 0)
    document: Any = tomlkit.parse(text[span or _WHOLE])
    del document["lists"][name]
    return _spliced(text, span, document)


def _with_comment(text: str, span: slice) -> slice:
    above = text[: span.start].splitlines(keepends=True)
    while above and above[-1].lstrip().startswith("#"):
        above.pop()
    return slice(sum(map(len, above)), span.stop)


def _spliced(text: str, span: slice | None, document: Any) -> str:
    before, after = (text[: span.start], text[span.stop :]) if span else ("", "")
    return _checked(before + tomlkit.dumps(document) + after, like=text)


def _set(table: Any, key: str, value: Any, old: Any) -> None:
    array: Any = table.get(key)
    if not (isinstance(array, list) and isinstance(value, list) and "\n" in table[key].as_string()):
        table[key] = _item(value)
        return
    # An array of many lines is edited in place, so that the items that stay keep their comments.
    kept = list(old or ())
    for place in reversed(range(len(kept))):
        if kept[place] not in value:
            del kept[place], array[place]
    for place, item in enumerate(value):
        if kept[place : place + 1] != [item]:
            kept.insert(place, item)
            array.insert(place, _item(item))
    for place in reversed(range(len(value), len(kept))):
        del array[place]


def _section(text: str, kind: re.Pattern[str], place: int) -> slice | None:
    """From a table's header to its last value; None for inline tables.

    A section is edited alone, since tomlkit takes the comment above the next one for part of it.
    """
    starts = [0]
    for header in _ANY_HEADER.finditer(text):
        # A bracket that opens a line inside a long string is no header.
        if _is_toml(text[starts[-1] : header.start()]) and header.start():
            starts.append(header.start())
    sections = zip(starts, [*starts[1:], len(text)], strict=True)
    found = [(start, end) for start, end in sections if kind.match(text, start)]
    return slice(found[place][0], _before_comments(text, found[place][1])) if found else None


def _before_comments(text: str, end: int) -> int:
    """Step back from `end` over blank lines and comments."""
    lines = text[:end].split("\n")
    end += 1
    while (
        lines and lines[-1].strip()[:1] in ("", "#") and _is_toml(text[: end - len(lines[-1]) - 1])
    ):
        end -= len(lines.pop()) + 1
    return min(end, len(text))


def _is_toml(text: str) -> bool:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True


def _checked(text: str, *, like: str) -> str:
    parse_toml(text, source="the edited rules")
    return re.sub(r"\r?\n", "\r\n", text) if "\r\n" in like else text


def _format_rule(rule: Rule) -> str:
    return "[[rule]]\n" + _format_keys(rule_to_table(rule))


def _format_keys(table: dict[str, Any]) -> str:
    return tomlkit.dumps({key: _item(value) for key, value in table.items()})


def _item(value: Any) -> Any:
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_item, value))
        return array.multiline(len(array.as_string()) > _LINE_WIDTH)
    if not isinstance(value, str):
        return value
    if value.isprintable() and "'" not in value and re.search(r'["\\]', value):
        return tomlkit.string(value, literal=True)
    # tomlkit writes the escape character as `\e`, which only TOML 1.1 reads.
    escaped = re.sub(r'["\\\x00-\x1f\x7f]', _escape, value)
    return tomlkit.value(f'"{escaped}"')


def _escape(found: re.Match[str]) -> str:
    return {'"': '\\"', "\\": "\\\\", "\n": "\\n"}.get(found[0], f"\\u{ord(found[0]):04x}")
