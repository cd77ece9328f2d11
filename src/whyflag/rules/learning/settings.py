"""What to aim for, and what a learned rule may look like."""

from dataclasses import dataclass

from whyflag.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Settings:
    max_rules: int = 30
    # Catch the most posts at this precision. Without it, aim for the best F1.
    precision: float | None = None
    # The least precision of each rule, on the posts that it adds.
    floor: float = 0
    # The most nodes in a pattern, and the most alternatives for a word.
    nodes: int = 3
    alternatives: int = 8
    # Whether a rule may have an `unless`, and whether it may require a second word anywhere.
    exceptions: bool = True
    companions: bool = True
    # Whether a node may stand for any word.
    wildcards: bool = True
    # No rule holds a `banned` word. A pattern needs a word that is neither `neutral`, `ambiguous`
    # nor a function word, or else two ambiguous ones.
    banned: frozenset[str] = frozenset()
    neutral: frozenset[str] = frozenset()
    ambiguous: frozenset[str] = frozenset()
    # The fewest positive posts that a pattern is found in.
    support: int = 3
    # Standard errors taken off every gain. More gives fewer and safer rules.
    caution: float = 0.5
    # What each node of a rule must gain, in posts, to be worth a reader's time.
    node_cost: float = 1
    # Deals the posts into folds for cross-validation.
    seed: int = 0

    def __post_init__(self) -> None:
        if self.precision is not None and not 0 < self.precision <= 1:
            raise InputError(f"the precision is {self.precision}; give a share, such as 0.9")
        if not 1 <= self.nodes <= 3:
            raise InputError(f"nodes is {self.nodes}; give 1, 2 or 3")
        for name in ("max_rules", "alternatives", "support"):
            if getattr(self, name) < 1:
                raise InputError(f"{name} is {getattr(self, name)}; give 1 or more")


# A word a rule: the baseline that shows what everything else adds.
WORD_LIST = Settings(nodes=1, alternatives=1, exceptions=False, companions=False, caution=0)
