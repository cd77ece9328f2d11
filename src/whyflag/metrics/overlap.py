"""How far a set of marked words agrees with another."""

from collections.abc import Hashable, Set


def token_f1(marked: Set[Hashable], gold: Set[Hashable]) -> float:
    """The harmonic mean of precision and recall; 0 when nothing is shared."""
    return 2 * len(marked & gold) / (len(marked) + len(gold)) if marked and gold else 0.0
