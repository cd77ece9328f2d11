"""Writes POTATO's rule files. A rule that POTATO cannot express is refused, never weakened."""

import json
import logging
import re
from dataclasses import replace
from itertools import count

from whyflag.rules.errors import RuleError
from whyflag.rules.lexer import REGEX_SYMBOL
from whyflag.rules.pattern import Condition, Label, Pattern, Reach, operands
from whyflag.rules.printer import format_pattern
from whyflag.rules.rule import Rule, RuleSet

logger = logging.getLogger(__name__)

# What would end a PENMAN symbol, or a pattern in a TSV cell.
_RESERVED = re.compile(r'[\s()/:~"#;]')


def format_potato_json(rules: RuleSet) -> str:
    groups: dict[str, list[str]] = {}
    for match, unless, label in _entries(rules):
        groups.setdefault(label, []).append(json.dumps([match, unless, label], ensure_ascii=False))
    labels = [rule.label for rule in rules.rules]
    if labels != sorted(labels, key=labels.index):
        logger.warning("POTATO's JSON groups rules by label, which reorders these; TSV would not")
    blocks = (
        f"  {json.dumps(label, ensure_ascii=False)}: [\n    " + ",\n    ".join(rows) + "\n  ]"
        for label, rows in groups.items()
    )
    return "{\n" + ",\n".join(blocks) + "\n}\n"


def format_potato_tsv(rules: RuleSet) -> str:
    entries = _entries(rules)
    for _, _, label in entries:
        if not label.isprintable():
            raise RuleError(f"the label {label!r} cannot stand in a TSV cell; change it")
    return "".join(f"{label}\t{';'.join(m)}\t{';'.join(u)}\n" for m, u, label in entries)


def _entries(rules: RuleSet) -> list[tuple[list[str], list[str], str]]:
    entries = []
    for rule in rules.rules:
        try:
            _check(rule)
            match, unless = ([_format(each) for each in part] for part in (rule.match, rule.unless))
        except RuleError as error:
            problem = f"rule {rule.name!r}: POTATO has no {error}; change or remove the rule first"
            raise RuleError(problem) from None
        entries.append((match, unless, rule.label))
    if rules.case_sensitive:
        logger.warning("POTATO's files cannot say that case matters; set that in its matcher")
    return entries


def _check(rule: Rule) -> None:
    if rule.action == "allow":
        raise RuleError("allow rules")
    if any(isinstance(each, Reach) for each in rule.unless):
        raise RuleError("operators among exceptions")
    second = (n for each in rule.match if isinstance(each, Reach) for n in each.target.nodes)
    if any("," in text for node in second for text in node.label.exact):
        raise RuleError("commas in an operator's second pattern")
    undirected = (each for each in rule.match if isinstance(each, Reach) and not each.directed)
    if any(pattern.branches for each in undirected for pattern in operands(each)):
        raise RuleError("edges inside undirected")
    for pattern in rule.patterns:
        if any(field != "label" for node in pattern.nodes for field, _ in node.tests):
            raise RuleError("pos= or form=")
        if len({link[:2] for link in pattern.links}) < len({*pattern.links}):
            raise RuleError("two edges between the same nodes")


def _format(condition: Condition) -> str:
    if isinstance(condition, Reach):
        source, target = _numbered(condition.source), _numbered(condition.target)
        return format_pattern(replace(condition, source=source, target=target), _spell)
    return format_pattern(_numbered(condition), _spell)


def _numbered(top: Pattern) -> Pattern:
    """The pattern with variables `u_0`, `u_1` and so on, which is all that tuw-nlp reads."""
    names = {name: f"u_{number}" for name, number in zip(top.variables, count())}

    def rename(node: Pattern) -> Pattern:
        branches = (
            replace(each, target=names[to] if isinstance(to := each.target, str) else rename(to))
            for each in node.branches
        )
        return replace(node, variable=names[node.variable], branches=tuple(branches))

    return rename(top)


def _spell(label: Label, *, role: bool = False) -> str:
    words, regexes = label.all_words, label.regexes
    if role:
        words, regexes = (tuple(t.replace(":", "_") for t in part) for part in (words, regexes))
    if any("(" in re.sub(r"\\.|\[.*?\]", "", regex) for regex in regexes):
        raise RuleError("regex groups")
    if any(re.search(r"\\[pPQzC]|\[:|\\x\{", regex) for regex in regexes):
        raise RuleError("RE2 classes such as \\p{L}")
    if not words and not regexes:
        raise RuleError("empty word lists")
    # POTATO finds a word that starts with a symbol only if the label is exactly that word.
    for word in words:
        alone = len(words) == 1 and not regexes
        if re.match(r"\W", word) and not (alone and _is_plain(word)):
            logger.warning("POTATO will never match %r, which starts with a symbol", word)
    escaped = (REGEX_SYMBOL.sub(r"\\\g<0>", word) for word in words)
    return "|".join(re.sub(r"\\?.", _hide, t, flags=re.S) for t in (*escaped, *regexes))


def _is_plain(word: str) -> bool:
    return not (REGEX_SYMBOL.search(word) or _RESERVED.search(word))


def _hide(unit: re.Match[str]) -> str:
    """A reserved character as a regex escape."""
    letter = unit[0][-1]
    return f"\\x{ord(letter):02x}" if _RESERVED.match(letter) and letter.isascii() else unit[0]
