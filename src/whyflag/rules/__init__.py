"""Readable rules over graphs: the language, its files, the matcher and the tools on top."""

from whyflag.rules.errors import MatchLimitError, PatternError, RuleError
from whyflag.rules.files import load_rules, save_rules
from whyflag.rules.index import GraphIndex
from whyflag.rules.matcher import Firing, Match, Matches, RuleMatches, match_rule, match_rules
from whyflag.rules.parser import parse_pattern
from whyflag.rules.pattern import Branch, Label, Pattern, Reach, WordList
from whyflag.rules.printer import format_pattern
from whyflag.rules.rule import Rule, RuleSet

__all__ = [
    "Branch",
    "Firing",
    "GraphIndex",
    "Label",
    "Match",
    "MatchLimitError",
    "Matches",
    "Pattern",
    "PatternError",
    "Reach",
    "Rule",
    "RuleError",
    "RuleMatches",
    "RuleSet",
    "WordList",
    "format_pattern",
    "load_rules",
    "match_rule",
    "match_rules",
    "parse_pattern",
    "save_rules",
]
