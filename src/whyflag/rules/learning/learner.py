"""Learns a rule set: each rule is chosen for what it adds to those before it."""

import logging
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from whyflag.decision import NORMAL
from whyflag.errors import InputError
from whyflag.rules.learning.choosing import Chooser
from whyflag.rules.learning.drafts import Drafter
from whyflag.rules.learning.greedy import Stakes
from whyflag.rules.learning.settings import Settings
from whyflag.rules.learning.subgraphs import Subgraphs
from whyflag.rules.learning.words import Rationale
from whyflag.rules.rule import Rule, RuleSet
from whyflag.rules.stats import score

logger = logging.getLogger(__name__)


def learn_rules(
    subgraphs: Subgraphs,
    labels: Sequence[str | None],
    settings: Settings | None = None,
    *,
    rationales: Sequence[Rationale] | None = None,
    weights: Sequence[float] | None = None,
    name: str | None = None,
) -> RuleSet:
    """Rules for every class but `normal`. Posts whose label is None are ignored.

    `labels`, `rationales` and `weights` follow the posts of `subgraphs.index`. Rules are called
    after their class, or after `name`, and numbered.
    """
    settings = settings or Settings()
    sizes = Counter(label for label in labels if label is not None)
    # Rarest first: the first rule to fire gives the label, and broad rules would hide a rare class.
    classes = sorted(sizes.keys() - {NORMAL}, key=lambda label: (sizes[label], label))
    if len(sizes) < 2:
        raise InputError(
            f"the training posts have only the labels {sorted(sizes)}; "
            "label both harmful and harmless posts, in the train split"
        )
    if rationales is not None and not any(rationales):
        raise InputError("no post has a rationale; add a rationale column, or learn without them")
    weight = np.ones(len(labels)) if weights is None else np.array(weights, np.float64)
    weight *= [label is not None for label in labels]
    rules: list[Rule] = []
    for place, label in enumerate(classes):
        positive = np.array([each == label for each in labels], np.bool_)
        drafter = Drafter(subgraphs, positive, settings, rationales)
        stakes = Stakes(positive, weight, 0.5, settings.caution, settings.node_cost)
        room = (settings.max_rules - len(rules)) // (len(classes) - place)
        chooser = Chooser(drafter, stakes, room, settings)
        precision = settings.precision
        chosen = chooser.for_precision(precision, label) if precision else chooser.for_f1()
        if not chosen.drafts:
            logger.warning(
                f"Found no rule for {label!r} in its {sizes[label]:,} posts; label more posts, "
                "allow more rules or ask for less precision"
            )
        for draft in chosen.drafts:
            found = score(label, drafter.posts(draft) & (weight > 0), positive)
            description = (
                f"Learned. Right on {found.correct:,} of the {found.fired:,} training posts "
                "that it catches."
            )
            called = free_name(name or label, rules)
            rules.append(drafter.rule(draft, name=called, label=label, description=description))
        weight = weight * ~chosen.caught
    aim = "the best F1" if settings.precision is None else f"a precision of {settings.precision}"
    description = f"Learned from {sizes.total():,} posts, for {aim}."
    return RuleSet(tuple(rules), name=name or "", description=description, learned=True)


def free_name(stem: str, rules: Sequence[Rule]) -> str:
    """The first of `women-01`, `women-02`, ... that no rule has. Names never hold a rule's words,
    since decisions print them.
    """
    stem = "-".join(re.findall(r"[^\W\d]\w*", stem.lower())) or "rule"
    names = (f"{stem}-{number:02}" for number in range(1, len(rules) + 2))
    taken = {rule.name for rule in rules}
    return next(name for name in names if name not in taken)
