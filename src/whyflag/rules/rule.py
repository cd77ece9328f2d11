"""A rule, and a set of them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from whyflag.corpora.examples import LABELS
from whyflag.rules.errors import RuleError
from whyflag.rules.pattern import Condition, Pattern, Reach, WordList, operands

Action = Literal["flag", "allow"]
# Which words a rule shows: those of all its matches, of its first, or of the variables named.
Shown = Literal["all", "first"] | tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Rule:
    """Fires on a post where every pattern in `match` is found, and none in `unless`."""

    name: str
    label: str
    match: tuple[Condition, ...]
    unless: tuple[Condition, ...] = ()
    action: Action = "flag"
    description: str = ""
    targets: tuple[str, ...] = ()
    evidence: Shown = "all"
    should_match: tuple[str, ...] = ()
    should_not_match: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.name.strip() or not self.label.strip():
            raise RuleError("the name or the label is empty; give both")
        if (folded := self.label.strip().casefold()) in LABELS:
            object.__setattr__(self, "label", folded)
        if not self.match:
            raise RuleError("with no pattern to match it would fire on every post; add one")
        if self.action not in ("flag", "allow"):
            raise RuleError(f'the action is {self.action!r}; use "flag" or "allow"')
        variables = sorted({name for condition in self.match for name in condition.variables})
        named = isinstance(self.evidence, tuple) and set() < set(self.evidence) <= set(variables)
        if not named and self.evidence not in ("all", "first"):
            raise RuleError(
                f'evidence is {self.evidence!r}; use "all", "first", '
                f"or a list of the rule's variables ({', '.join(variables)})"
            )

    @property
    def patterns(self) -> Iterator[Pattern]:
        """Every plain pattern, those in operators and exceptions included."""
        return (each for condition in self.match + self.unless for each in operands(condition))

    @property
    def needs_parse(self) -> bool:
        """Whether the rule asks for more than lemmas and forms."""
        if any(isinstance(condition, Reach) for condition in self.match + self.unless):
            return True
        return any(each.branches or not each.pos.is_wildcard for each in self.patterns)


@dataclass(frozen=True)
class RuleSet:
    """The content of a rule file. Order matters: the first rule to fire gives the label."""

    rules: tuple[Rule, ...] = ()
    lists: tuple[WordList, ...] = ()
    name: str = ""
    description: str = ""
    learned: bool = False
    case_sensitive: bool = False

    def __post_init__(self) -> None:
        for name, uses in Counter(rule.name for rule in self.rules).items():
            if uses > 1:
                raise RuleError(f"{uses} rules are named {name!r}; give each its own name")

    def place(self, name: str) -> int:
        """The zero-based place of the rule with this name."""
        names = [rule.name for rule in self.rules]
        if name not in names:
            raise RuleError(f"no rule is named {name!r}; choose from: {', '.join(names)}")
        return names.index(name)
