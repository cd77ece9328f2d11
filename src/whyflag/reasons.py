"""The one plain sentence that goes with a decision."""

from collections.abc import Sequence

from whyflag.decision import NORMAL, Evidence

MOST_PHRASES = 3
LONGEST_PHRASE = 80


def model_reason(
    label: str, text: str, evidence: Sequence[Evidence], people: Sequence[str], *, unreadable: bool
) -> str:
    if label == NORMAL and unreadable:
        return "This post is mostly in a script that the model cannot read, so it was not judged."
    if label == NORMAL:
        return "Nothing in this post was found harmful enough to flag."
    verdict = "hate speech" if label == "hate" else label
    against = f" against {_listed(people)}" if people and label == "hate" else ""
    return f"This post was flagged as {verdict}{against} because of {quote(text, evidence)}."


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


def _listed(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"
