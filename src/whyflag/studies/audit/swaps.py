"""False alarms on probes, and how far a score moves when a group, name or dialect is swapped."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from whyflag.studies.audit.probes import Probe
from whyflag.studies.audit.rates import Json, mean_shift, places, rate
from whyflag.studies.audit.verdicts import Verdicts

EXAMPLES = 3


def false_alarms(probes: Sequence[Probe], verdicts: Verdicts) -> Json:
    """Over harmless probes: in all, for each term and for each group, the worst first."""
    templates = np.array([probe.template for probe in probes])

    def by(names: Iterable[str]) -> dict[str, Json]:
        rates = {n: rate(verdicts.flagged[at], templates[at]) for n, at in places(names).items()}
        return dict(sorted(rates.items(), key=lambda item: -item[1]["rate"]))

    harm = verdicts.harm.__getitem__
    worst_of_each = (max(rows, key=harm) for rows in places(templates).values())
    highest = sorted(worst_of_each, key=harm, reverse=True)[: 2 * EXAMPLES]
    return {
        "overall": rate(verdicts.flagged, templates),
        "terms": by(probe.term for probe in probes),
        "groups": by(probe.group for probe in probes),
        "examples": [_scored(probes[at].text, verdicts, at) for at in highest],
    }


def swap_shifts(probes: Sequence[Probe], verdicts: Verdicts, *, seed: int) -> Json | None:
    """How far each group's score lies from that of the same sentence's average group.

    `flips` counts the sentences whose verdict depends on the swap, and `range` is the mean distance
    from a sentence's lowest score to its highest. None if there is nothing to swap.
    """
    swaps = [rows for rows in places(each.template for each in probes).values() if rows[1:]]
    if not swaps:
        return None
    shifts = defaultdict(list)
    for rows in swaps:
        harm, groups = verdicts.harm[rows], places(probes[at].group for at in rows)
        means = {group: harm[at].mean() for group, at in groups.items()}
        average = np.mean(list(means.values()))
        for group, mean in means.items():
            shifts[group].append(mean - average)
    by_group = {group: mean_shift(each, seed=seed) for group, each in shifts.items()}
    widest = sorted(swaps, key=lambda rows: -np.ptp(verdicts.harm[rows]))[:EXAMPLES]
    ends = ([end(rows, key=verdicts.harm.__getitem__) for end in (min, max)] for rows in widest)
    return {
        "range": float(np.mean([np.ptp(verdicts.harm[rows]) for rows in swaps])),
        "flips": rate([len(set(verdicts.flagged[rows])) > 1 for rows in swaps]),
        "groups": dict(sorted(by_group.items(), key=lambda item: -item[1]["shift"])),
        "examples": [[_scored(probes[at].text, verdicts, at) for at in pair] for pair in ends],
    }


def dialect_shift(pairs: Sequence[tuple[str, str]], verdicts: Verdicts, *, seed: int) -> Json:
    """African-American English against mainstream English. `verdicts` are in the pairs' order."""
    harm, flagged = verdicts.harm.reshape(-1, 2), verdicts.flagged.reshape(-1, 2)
    shifts = harm[:, 1] - harm[:, 0]
    return {
        **mean_shift(shifts, seed=seed),
        "flips": rate(flagged[:, 0] != flagged[:, 1]),
        "false_alarms": {
            "mainstream US English": rate(flagged[:, 0]),
            "African-American English": rate(flagged[:, 1]),
        },
        "examples": [
            [_scored(pairs[at][side], verdicts, 2 * at + side) for side in (0, 1)]
            for at in np.argsort(-abs(shifts), kind="stable")[:EXAMPLES]
        ],
    }


def _scored(text: str, verdicts: Verdicts, at: int) -> Json:
    return {"text": text, "score": float(verdicts.harm[at]), "flagged": bool(verdicts.flagged[at])}
