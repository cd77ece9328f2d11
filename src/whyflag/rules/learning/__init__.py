"""Learns rules from labelled graphs. Mine `Subgraphs` once; labels may then change freely."""

from whyflag.rules.learning.learner import learn_rules
from whyflag.rules.learning.settings import WORD_LIST, Settings
from whyflag.rules.learning.subgraphs import Subgraphs
from whyflag.rules.learning.suggestions import Suggestion, suggest_rules
from whyflag.rules.learning.wildcards import Refinement, refine_wildcard

__all__ = [
    "WORD_LIST",
    "Refinement",
    "Settings",
    "Subgraphs",
    "Suggestion",
    "learn_rules",
    "refine_wildcard",
    "suggest_rules",
]
