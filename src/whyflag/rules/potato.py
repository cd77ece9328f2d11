"""Reads POTATO's rule files, in JSON and in TSV."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from whyflag.rules.errors import PatternError, RuleError
from whyflag.rules.lexer import LIST_NAME
from whyflag.rules.parser import parse_pattern
from whyflag.rules.pattern import Branch, Condition, Label, Pattern, Reach, WordList
from whyflag.rules.potato_quirks import DIFFERENCES, quirks_of
from whyflag.rules.printer import format_label, format_pattern
from whyflag.rules.rule import Rule, RuleSet

logger = logging.getLogger(__name__)

_RULES_NAMED = 8
_LAYOUT = '{"label": [[[patterns], [exceptions], "label"], ...]}'


def parse_potato_json(text: str, *, source: str = "rules") -> RuleSet:
    try:
        # Pairs, since a dict would silently lose the rules of a label that is given twice.
        groups = json.loads(text, object_pairs_hook=tuple)
    except json.JSONDecodeError as error:
        problem = f"{source}, line {error.lineno}: not valid JSON ({error.msg}); correct it"
        raise PatternError(problem, text, error.pos) from None
    except (ValueError, RecursionError):
        groups = None
    if not isinstance(groups, tuple) or not all(isinstance(rows, list) for _, rows in groups):
        raise RuleError(f"{source} does not hold POTATO's rules; their layout is {_LAYOUT}")
    # Some published sets are bare word lists.
    entries = (
        [[format_label(Label.of(entry))], [], label] if isinstance(entry, str) else entry
        for label, rows in groups
        for entry in rows
    )
    return _rule_set(((f"rule {n}", entry) for n, entry in enumerate(entries)), source)


def parse_potato_tsv(text: str, *, source: str = "rules") -> RuleSet:
    return _rule_set(_tsv_entries(text, source), source)


def _tsv_entries(text: str, source: str) -> Iterator[tuple[str, list[Any]]]:
    for number, line in enumerate(text.splitlines(), 1):
        cells = [cell.strip() for cell in line.split("\t")]
        if not any(cells):
            continue
        # A header, or another table, would otherwise load as rules for single words.
        if len(cells) < 2 or "(" not in cells[1]:
            raise RuleError(
                f"{source}, line {number}: expected a label, patterns such as (u_0 / dog) and "
                "exceptions, separated by tabs, with no header and no quoting"
            )
        label, match, unless, *rest = map(_unquoted, [*cells, ""])
        patterns = ([each for each in cell.split(";") if each.strip()] for cell in (match, unless))
        yield f"line {number}", [*patterns, label, *rest]


def _unquoted(cell: str) -> str:
    """Spreadsheets quote a cell that holds a comma or a semicolon."""
    quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if quoted else cell


def _rule_set(entries: Iterable[tuple[str, Any]], source: str) -> RuleSet:
    rules: list[Rule] = []
    affected = defaultdict(list)
    for place, entry in entries:
        try:
            rule = _rule(entry, len(rules))
        except RuleError as error:
            raise RuleError(f"{source}, {place}: {error}") from error
        match, unless = (tuple(map(_last_edges, part)) for part in (rule.match, rule.unless))
        rules.append(replace(rule, match=match, unless=unless))
        for quirk in quirks_of(rule) | ({"openie"} if any(entry[3:]) else set()):
            affected[quirk].append(rule.name)
    for quirk, difference in DIFFERENCES.items():
        if names := affected[quirk]:
            more = f" and {len(names) - _RULES_NAMED} more" if names[_RULES_NAMED:] else ""
            listed = ", ".join(map(repr, names[:_RULES_NAMED]))
            logger.warning("%s: %s (%s%s)", source, difference, listed, more)
    return RuleSet(tuple(rules))


def _rule(entry: Any, place: int) -> Rule:
    match entry:
        case [list(match), list(unless), str(label), *_] if all(
            isinstance(text, str) for text in match + unless
        ):
            return Rule(
                name=f"{label.strip()}-{place}",
                label=label.strip(),
                match=tuple(map(_pattern, match)),
                unless=tuple(map(_pattern, unless)),
            )
    raise RuleError(f"found {entry!r:.60}; the layout is {_LAYOUT}")


def _pattern(text: str) -> Condition:
    # POTATO has no word lists: to it `$AAPL` is a word.
    words = [WordList(name, (f"${name}",)) for name in LIST_NAME.findall(text)]
    condition = parse_pattern(text, words)
    return parse_pattern(format_pattern(condition, _without_lists)) if words else condition


def _without_lists(label: Label, *, role: bool = False) -> str:
    return format_label(Label(label.all_words, (), label.regexes), role=role)


def _last_edges(condition: Condition) -> Condition:
    """POTATO keeps only the last of several edges between two nodes, and rules were tuned so."""
    if isinstance(condition, Reach):
        return replace(condition, source=_merge(condition.source), target=_merge(condition.target))
    return _merge(condition)


def _merge(top: Pattern) -> Pattern:
    last = {(link.head, link.dependent): link.relation for link in top.links}
    # `links` are in the order of writing, which is the order of this walk.
    relations = (last[link.head, link.dependent] for link in top.links)

    def walk(node: Pattern) -> Pattern:
        branches = (
            Branch(next(relations), to if isinstance(to := b.target, str) else walk(to), b.inverse)
            for b in node.branches
        )
        return replace(node, branches=tuple(branches))

    return walk(top)
