"""The terms that a classifier leans on most, by their mean SOC score, as in Kennedy et al."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import regex

from whyflag.explain.soc import soc_scores
from whyflag.models.classifier import Classifier, Floats
from whyflag.studies.audit.rates import Json
from whyflag.text.post import Span
from whyflag.text.terms import Terms

LEAST_COUNT = 3
# These bound the cost: a term takes 2 × OCCURRENCES × SAMPLES passes over at most 2 × REACH words.
OCCURRENCES = 5
SAMPLES = 3
WINDOW = 5
REACH = 15

_WORD = regex.compile(r"\p{L}\w+(?:['’]\p{L}+)?")


class Occurrence(NamedTuple):
    text: str
    span: Span


Shortlist = Mapping[str, Sequence[Occurrence]]


def shortlist(
    texts: Sequence[str], harms: Sequence[Floats], identifiers: Collection[str], *, words: int
) -> Shortlist:
    """Some occurrences of the `identifiers`, and of the `words` words whose texts score highest.

    `harms` has the texts' scores by each model, so that all models rank the same terms.
    """
    found: dict[str, list[tuple[int, Span]]] = defaultdict(list)
    finder = Terms(identifiers)
    for at, text in enumerate(texts):
        others = _WORD.finditer(finder.blank_out(text))
        spans = dict(finder.in_text(text)) | {w[0].lower(): Span(*w.span()) for w in others}
        # Without its only word a post is surely normal, and that one score would swamp a mean.
        for term, span in spans.items() if len(spans) > 1 else ():
            found[term].append((at, span))
    excess = np.array([harm - harm.mean() for harm in harms])

    def promise(term: str) -> float:
        rows = [at for at, _ in found[term]]
        # The larger divisor keeps a rare word from coming first by luck.
        return float(excess[:, rows].sum(axis=1).max()) / (len(rows) + LEAST_COUNT)

    common = sorted(term for term in found if len(found[term]) >= LEAST_COUNT)
    named = [term for term in common if term in identifiers]
    rest = sorted((term for term in common if term not in identifiers), key=promise, reverse=True)
    return {
        term: [Occurrence(texts[at], span) for at, span in _spread(found[term])]
        for term in (*named, *rest[:words])
    }


def rank_terms(
    classifier: Classifier, listed: Shortlist, identifiers: Collection[str], *, seed: int = 0
) -> list[Json]:
    """The listed terms, the one that speaks most for harm first.

    Equal scores share the last of their places, so a term that a model ignores never ranks high.
    """
    occurrences = [each for term in listed for each in listed[term]]
    scores = iter(
        soc_scores(
            classifier,
            [each.text for each in occurrences],
            [[each.span] for each in occurrences],
            reach=REACH,
            window=WINDOW,
            samples=SAMPLES,
            seed=seed,
        )
    )
    # Rounded, so that arithmetic noise does not order the terms that a model ignores.
    means = {
        term: round(float(np.mean([next(scores) for _ in listed[term]])), 6) + 0.0
        for term in listed
    }
    return [
        {
            "term": term,
            "rank": sum(other >= means[term] for other in means.values()),
            "score": means[term],
            "identifier": term in identifiers,
        }
        for term in sorted(means, key=lambda term: (-means[term], term))
    ]


def rank_changes(first: Sequence[Json], second: Sequence[Json]) -> dict[str, int]:
    """The first rank less the second: below zero, the second model leans less on the term."""
    before = {row["term"]: row["rank"] for row in first}
    return {row["term"]: before[row["term"]] - row["rank"] for row in second}


def _spread(found: Sequence[tuple[int, Span]]) -> list[tuple[int, Span]]:
    """Evenly spaced, so that terms which fill the same probes are scored in the same ones."""
    picks = np.linspace(0, len(found) - 1, min(len(found), OCCURRENCES))
    return [found[round(at)] for at in picks.tolist()]
