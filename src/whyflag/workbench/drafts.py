"""A rule as the editor's form holds it."""

import re
from dataclasses import replace
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, Field

from whyflag.decision import NORMAL
from whyflag.rules.errors import PatternError, RuleError
from whyflag.rules.learning.learner import free_name
from whyflag.rules.parser import parse_pattern
from whyflag.rules.pattern import Condition, Pattern
from whyflag.rules.printer import format_label, format_pattern
from whyflag.rules.rule import Rule, RuleSet
from whyflag.rules.toml_file import rule_to_table
from whyflag.workbench.documents import ConflictError, fingerprint

# Far above a rule that anyone writes, and low enough to answer every keystroke.
_LONGEST_FIELD = 50_000
_MOST_PATTERNS = 100
# A line that starts with a relation or a closing bracket goes on with the pattern above it.
_PATTERN_END = re.compile(r"\n(?![ \t]*[:)])")

Part = Literal["match", "unless", "name", "evidence"]


class FieldError(RuleError):
    """A problem that belongs under one field of the form."""

    def __init__(self, part: Part, cause: RuleError) -> None:
        super().__init__(str(cause))
        self.part, self.cause = part, cause


class Caret(NamedTuple):
    """A pattern, cut at the place of its error."""

    before: str
    after: str

    @classmethod
    def of(cls, error: RuleError) -> Self | None:
        if not isinstance(error, PatternError):
            return None
        return cls(error.text[: error.offset][-60:], error.text[error.offset :][:30])


class Draft(BaseModel):
    """`original` names the rule that is being edited, and `seen` is its fingerprint."""

    name: str = Field(default="", max_length=200)
    label: str = Field(default=NORMAL, max_length=200)  # `normal` stands for an `allow` rule
    match: str = Field(default="", max_length=_LONGEST_FIELD)
    unless: str = Field(default="", max_length=_LONGEST_FIELD)
    description: str = Field(default="", max_length=_LONGEST_FIELD)
    targets: str = Field(default="", max_length=_LONGEST_FIELD)
    evidence: str = Field(default="all", max_length=_LONGEST_FIELD)
    original: str = ""
    seen: str = ""

    @classmethod
    def of(cls, rule: Rule, *, saved: bool = False) -> Self:
        shown = rule.evidence
        return cls.model_construct(
            name=rule.name if saved else "",
            label=NORMAL if rule.action == "allow" else rule.label,
            match="\n".join(map(_as_typed, rule.match)),
            unless="\n".join(map(_as_typed, rule.unless)),
            description=rule.description,
            targets=", ".join(rule.targets),
            evidence=shown if isinstance(shown, str) else ", ".join(shown),
            original=rule.name if saved else "",
            seen=seal(rule) if saved else "",
        )

    def saved(self, rules: RuleSet) -> Rule | None:
        """The rule that this edits, as the file has it now."""
        return next((rule for rule in rules.rules if rule.name == self.original), None)

    def rule(self, rules: RuleSet) -> Rule:
        """What the form leaves as it was, and what it does not show, comes from the saved rule."""
        saved = self.saved(rules)
        others = [rule for rule in rules.rules if rule is not saved]
        name = self.name.strip() or free_name(
            "allow" if self.label == NORMAL else self.label, others
        )
        if any(rule.name == name for rule in others):
            raise FieldError(
                "name", RuleError(f"another rule is named {name!r}; choose a new name")
            )
        match = _patterns("match", self.match, rules)
        if not match:
            raise FieldError("match", RuleError("click a word of the post, or type one here"))
        shown = self.evidence.strip() or "all"
        fields: dict[str, Any] = {
            "name": name,
            "label": self.label,
            "action": "allow" if self.label == NORMAL else "flag",
            "match": match,
            "unless": _patterns("unless", self.unless, rules),
            "description": self.description.strip(),
            "targets": _items(self.targets),
            "evidence": shown if shown in ("all", "first") else _items(shown),
        }
        try:
            if saved is None:
                return Rule(**fields)
            before = Draft.of(saved, saved=True)
            for key in ("label", "description", "targets"):
                if getattr(self, key).split() == getattr(before, key).split():
                    del fields[key]
            return replace(saved, **fields)
        except RuleError as error:
            raise FieldError("evidence", error) from None


def seal(rule: Rule) -> str:
    return fingerprint(rule_to_table(rule))


def unchanged(rules: RuleSet, name: str, seen: str) -> Rule:
    """The rule of this name, if it is still as a page saw it."""
    rule = next((rule for rule in rules.rules if rule.name == name), None)
    if rule is None or seal(rule) != seen:
        raise ConflictError(
            f"The rule {name} was {'removed' if rule is None else 'changed'} in another tab or an "
            "editor. Nothing was overwritten."
        )
    return rule


def _as_typed(condition: Condition) -> str:
    """Plain words need no brackets."""
    if isinstance(condition, Pattern) and condition == Pattern("w", condition.label):
        words = format_label(condition.label)
        return words if "(" not in words else format_pattern(condition)
    return format_pattern(condition)


def _patterns(part: Part, text: str, rules: RuleSet) -> tuple[Condition, ...]:
    written = [each.strip() for each in _PATTERN_END.split(text) if each.strip()]
    try:
        if len(written) > _MOST_PATTERNS:
            raise RuleError(f"that is over {_MOST_PATTERNS} patterns; put the words in a list")
        return tuple(parse_pattern(each, rules.lists) for each in written)
    except RuleError as error:
        raise FieldError(part, error) from None


def _items(text: str) -> tuple[str, ...]:
    return tuple(item for part in text.split(",") if (item := part.strip()))
