"""Reads whyflag's own rule files, and gives the plain values with which they are written."""

import logging
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

from whyflag.decision import NORMAL
from whyflag.rules.errors import PatternError, RuleError
from whyflag.rules.lexer import NAME
from whyflag.rules.parser import parse_pattern
from whyflag.rules.pattern import Condition, WordList
from whyflag.rules.printer import format_pattern
from whyflag.rules.rule import Rule, RuleSet

logger = logging.getLogger(__name__)

VERSION = 1
RULE_HEADER = re.compile(r"""^[ \t]*\[\[[ \t]*["']?rule["']?[ \t]*\]\]""", re.MULTILINE)
_SETTINGS: dict[str, type] = {
    "name": str,
    "description": str,
    "learned": bool,
    "case_sensitive": bool,
}
_TEXT_KEYS = ("name", "label", "action", "description")
_LIST_KEYS = ("targets", "match", "unless", "evidence", "should_match", "should_not_match")
_KINDS = {str: "text in quotes", bool: "true or false", dict: "a [table]", list: "[[rule]] tables"}
_POSITION = re.compile(r"(.*) \(at (?:line (\d+), column (\d+)|end of document)\)", re.DOTALL)


def parse_toml(text: str, *, source: str = "rules") -> RuleSet:
    document = _load(text, source)
    with _at(source):
        _check_keys(document, ["version", *_SETTINGS, "lists", "rule"])
        if document.get("version") != VERSION:
            found = f"version is {document['version']!r}" if "version" in document else "no version"
            raise RuleError(f"{found}; this whyflag reads files that start: version = {VERSION}")
        settings = {key: _typed(document, key, kind) for key, kind in _SETTINGS.items()}
        words = _typed(document, "lists", dict)
        lists = tuple(_word_list(words, name, source) for name in words)
        tables = _typed(document, "rule", list)
    lines = [text.count("\n", 0, header.start()) + 1 for header in RULE_HEADER.finditer(text)]
    rules = []
    for place, table in enumerate(tables):
        where = f"{source}, line {lines[place]}" if len(lines) == len(tables) else source
        name = table.get("name") if isinstance(table, dict) else None
        with _at(f"{where}, rule {name or place + 1!r}"):
            rules.append(rule_from_table(table, lists))
    with _at(source):
        return RuleSet(tuple(rules), lists, **settings)


def rule_from_table(table: Any, lists: tuple[WordList, ...] = ()) -> Rule:
    """A rule from the values of one `[[rule]]` table, or from a form with the same fields."""
    if not isinstance(table, dict):
        raise RuleError("a rule is a table; start it with [[rule]]")
    _check_keys(table, [*_TEXT_KEYS, *_LIST_KEYS])
    # A misspelt `allow` is then reported as that, not as a missing label.
    if table.get("action", "flag") != "flag":
        table = {"label": NORMAL, **table}
    for key in ("name", "label", "match"):
        if key not in table:
            raise RuleError(f'{key} is missing; add a line {key} = "..."')
    fields: dict[str, Any] = {key: _typed(table, key, str) for key in _TEXT_KEYS if key in table}
    fields |= {key: _texts(table, key) for key in _LIST_KEYS if key in table}
    if isinstance(table.get("evidence"), str):
        fields["evidence"] = table["evidence"]
    for key in ("match", "unless"):
        fields[key] = tuple(parse_pattern(text, lists) for text in fields.get(key, ()))
    return Rule(**fields)


def rule_to_table(rule: Rule) -> dict[str, Any]:
    """The inverse of `rule_from_table`. Defaults are left out."""
    table: dict[str, Any] = {}
    for key in (*_TEXT_KEYS, *_LIST_KEYS):
        value = getattr(rule, key)
        if isinstance(value, tuple):
            value = [format_pattern(v) if isinstance(v, Condition) else v for v in value]
        if value and (key, value) not in (("action", "flag"), ("evidence", "all")):
            table[key] = value
    return table


def settings_to_table(rules: RuleSet) -> dict[str, Any]:
    settings = {key: getattr(rules, key) for key in _SETTINGS}
    return {"version": VERSION} | {key: value for key, value in settings.items() if value}


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except RuleError as error:
        raise RuleError(f"{place}: {error}") from error


def _load(text: str, source: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        found = _POSITION.fullmatch(str(error))
        if not found:
            raise RuleError(f"{source} is not TOML; start from the example in the manual") from None
        lines = text.split("\n")
        number = int(found[2] or len(lines))
        problem = (
            f"{source}, line {number}: not valid TOML ({found[1]}); start each rule with [[rule]], "
            "and put text in straight quotes, single ones if it holds a backslash"
        )
        raise PatternError(problem, lines[number - 1], int(found[3] or 1) - 1) from None


def _check_keys(table: dict[str, Any], known: list[str]) -> None:
    for key in table:
        if key not in known:
            close = get_close_matches(key.lower(), known, n=1)
            fix = f"did you mean {close[0]!r}?" if close else f"use {', '.join(known)}"
            raise RuleError(f"unknown key {key!r}; {fix}")


def _typed(table: dict[str, Any], key: str, kind: type) -> Any:
    value = table.get(key, kind())
    if not isinstance(value, kind):
        raise RuleError(f"{key} is {value!r:.60}; give {_KINDS[kind]}")
    return value


def _texts(table: dict[str, Any], key: str) -> tuple[str, ...]:
    values = table[key] if isinstance(table[key], list) else [table[key]]
    if not all(isinstance(value, str) for value in values):
        raise RuleError(f"{key!r} is {table[key]!r:.60}; give text in quotes, or a list of it")
    return tuple(values)


def _word_list(lists: dict[str, Any], name: str, source: str) -> WordList:
    # A first rule without its header would otherwise pass for word lists.
    if not isinstance(lists[name], list):
        raise RuleError(
            f'{name!r} under [lists] is no list; write ["a"], and start each rule with [[rule]]'
        )
    words = _texts(lists, name)
    if not NAME.fullmatch(name):
        raise RuleError(f"the list {name!r} needs a name of letters, digits, - and _; rename it")
    if not words:
        logger.warning("%s: the list %s is empty, so no word matches it; add some", source, name)
    for word in words:
        if word.split() != [word]:
            logger.warning(
                "%s: %r in the list %s is not one word, so no parsed word matches it; "
                "write a phrase as a pattern",
                *(source, word, name),
            )
    return WordList(name, words)
