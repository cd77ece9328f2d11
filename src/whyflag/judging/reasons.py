"""The one plain sentence that goes with a decision."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from whyflag.decision import NORMAL, Evidence

if TYPE_CHECKING:
    from whyflag.rules.rule import Rule

MOST_PHRASES = 3
LONGEST_PHRASE = 80
NO_RULE = "No rule flags this post."

_SENTENCE_END = re.compile(r"[.!?]+(?: (?=[A-Z])|$)")


def model_reason(
    label: str, text: str, evidence: Sequence[Evidence], people: Sequence[str], *, unreadable: bool
) -> str:
    if label == NORMAL and unreadable:
        return "This post is mostly in a script that the model cannot read, so it was not judged."
    if label == NORMAL:
        return "Nothing in this post was found harmful enough to flag."
    against = f" against {_listed(people)}" if people and label == "hate" else ""
    cause = f" because of {quote(text, evidence)}" if evidence else ""
    return f"{_flagged_as(label)}{against}{cause}."


def flag_reason(label: str, rule: "Rule", text: str, evidence: Sequence[Evidence]) -> str:
    return f"{_flagged_as(label)} by {_named(rule)} because of {quote(text, evidence)}."


def allow_reason(rule: "Rule", text: str, words: Sequence[Evidence]) -> str:
    return f"This post was cleared by {_named(rule)}, which allows {quote(text, words)}."


def despite(reason: str, rule: "Rule") -> str:
    return f"{reason.removesuffix('.')}, leaving aside the words that {_named(rule)} allows."


def quote(text: str, evidence: Sequence[Evidence]) -> str:
    """The strongest runs of neighbouring evidence, quoted in text order."""
    runs: list[list[Evidence]] = []
    for span in evidence:
        if runs and not text[runs[-1][-1].end : span.start].strip(" "):
            runs[-1].append(span)
        else:
            runs.append([span])
    runs.sort(key=lambda run: -max(span.score for span in run))
    strongest = sorted(runs[:MOST_PHRASES], key=lambda run: run[0].start)
    phrases = (" ".join(text[run[0].start : run[-1].end].split()) for run in strongest)
    short = (p if len(p) <= LONGEST_PHRASE else f"{p[:LONGEST_PHRASE]}…" for p in phrases)
    return _listed([f"“{phrase}”" for phrase in dict.fromkeys(short)])


def _flagged_as(label: str) -> str:
    return f"This post was flagged as {'hate speech' if label == 'hate' else label}"


def _named(rule: "Rule") -> str:
    # A description may run on, and a reason is one sentence.
    purpose = _SENTENCE_END.split(" ".join(rule.description.split()))[0]
    return f"the rule “{rule.name}”" + (f" ({purpose})" if purpose else "")


def _listed(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"
