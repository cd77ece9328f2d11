"""Rates and means with their intervals, as they stand in the audit's JSON."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from whyflag.metrics.intervals import mean_interval, wilson

Json = dict[str, Any]

# A rate over fewer texts than this is shown, but decides no gap while larger groups can.
LEAST_TEXTS = 10


def rate(hits: ArrayLike, templates: ArrayLike | None = None) -> Json:
    """The share of texts that are `hits`, with a 95 % Wilson interval.

    Sentences from one template stand or fall together, so they count as one trial in the interval.
    That errs on the wide side.
    """
    hits = np.asarray(hits, dtype=bool)
    if not len(hits):
        return {"rate": None, "interval": None, "count": 0, "of": 0}
    share = float(hits.mean())
    trials = len(hits) if templates is None else len(np.unique(templates))
    interval = wilson(share * trials, trials)
    return {"rate": share, "interval": list(interval), "count": int(hits.sum()), "of": len(hits)}


def gap(rates: Mapping[str, Json]) -> Json | None:
    """The highest rate less the lowest, and whose they are. None without two rates to compare."""
    for least in (LEAST_TEXTS, 1):
        known = {name: each["rate"] for name, each in rates.items() if each["of"] >= least}
        if len(known) > 1:
            lowest, *_, highest = sorted(known, key=known.__getitem__)
            width, few = known[highest] - known[lowest], least < LEAST_TEXTS
            return {"gap": width, "highest": highest, "lowest": lowest, "few_texts": few}
    return None


def mean_shift(shifts: ArrayLike, *, seed: int) -> Json:
    """The mean of one shift for each template, with its bootstrap interval."""
    shifts = np.asarray(shifts, dtype=float)
    return {"shift": float(shifts.mean()), "interval": list(mean_interval(shifts, seed=seed))}


def places(keys: Iterable[str]) -> dict[str, list[int]]:
    """Where each key stands."""
    found = defaultdict(list)
    for at, key in enumerate(keys):
        found[key].append(at)
    return dict(found)
