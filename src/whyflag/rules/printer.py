"""Writes a pattern so that the parser reads the same pattern back."""

import re
from collections.abc import Callable

from whyflag.rules.lexer import INVERSE, REGEX_SYMBOL
from whyflag.rules.pattern import Condition, Label, Pattern, Reach

_NEEDS_QUOTES = re.compile(r'^$|[\s"=]|^:')


def format_label(label: Label, *, role: bool = False) -> str:
    words = (_word(word, role) for word in label.words)
    return "|".join((*words, *(f"${named.name}" for named in label.lists), *label.regexes))


def format_pattern(condition: Condition, spell: Callable[..., str] = format_label) -> str:
    """A condition on one line. `spell` writes its labels, so that another dialect can differ."""
    if isinstance(condition, Reach):
        name = "path" if condition.distance is None else str(condition.distance)
        both = f"{_node(condition.source, spell)}, {_node(condition.target, spell)}"
        return f"{name if condition.directed else 'undirected'}({both})"
    return _node(condition, spell)


def _node(node: Pattern, spell: Callable[..., str]) -> str:
    parts = [f"{node.variable} / {spell(node.label)}"]
    parts += [f"{field}={spell(label)}" for field, label in node.tests if field != "label"]
    for branch in node.branches:
        parts.append(f":{spell(branch.relation, role=True)}{INVERSE * branch.inverse}")
        target = branch.target
        parts.append(target if isinstance(target, str) else _node(target, spell))
    return f"({' '.join(parts)})"


def _word(word: str, role: bool) -> str:
    if REGEX_SYMBOL.search(word) or _NEEDS_QUOTES.search(word) or (":" in word and not role):
        return '"' + re.sub(r'["\\]', r"\\\g<0>", word) + '"'
    return word
