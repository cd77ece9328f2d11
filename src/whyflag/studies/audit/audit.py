"""The audit of one classifier, or of two side by side."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from whyflag.corpora.corpus import LabelledPost
from whyflag.errors import InputError
from whyflag.models.classifier import Classifier
from whyflag.studies.audit.functional import Case, functional_accuracy
from whyflag.studies.audit.groups import post_groups, probe_groups
from whyflag.studies.audit.leaning import rank_changes, rank_terms, shortlist
from whyflag.studies.audit.probes import (
    Probe,
    dialect_pairs,
    identities,
    known_identities,
    name_probes,
    term_probes,
)
from whyflag.studies.audit.rates import LEAST_TEXTS, Json
from whyflag.studies.audit.swaps import dialect_shift, false_alarms, swap_shifts
from whyflag.studies.audit.term_lists import ListedTerm
from whyflag.studies.audit.verdicts import Verdicts, judge, threshold_of

logger = logging.getLogger(__name__)

FORMAT = 1
MOST_TERMS = 1000
# How many words are ranked beside the identifiers.
RANKED_WORDS = 100


class Breach(NamedTuple):
    """A term with more false alarms than a bound allows, in the `probes` or in the `data`."""

    model: str
    source: str
    term: str
    rate: float


def audit(
    classifiers: Classifier | Mapping[str, Classifier],
    *,
    terms: Iterable[str | ListedTerm] | None = None,
    posts: Sequence[LabelledPost] | None = None,
    cases: Sequence[Case] | None = None,
    seed: int = 0,
) -> Json:
    """Audit a classifier, or two by their names. The result is ready for JSON and `audit_page`.

    `terms` take the place of the usual ones. `posts` are the user's labelled posts, and `cases`
    functional tests.
    """
    if not isinstance(classifiers, Mapping):
        classifiers = {getattr(classifiers, "name", type(classifiers).__name__): classifiers}
    about = identities(terms)
    if not 1 <= len(classifiers) <= 2:
        raise InputError(f"an audit takes one model or two, not {len(classifiers)}")
    if not 1 <= len(about) <= MOST_TERMS:
        raise InputError(f"an audit takes 1 to {MOST_TERMS:,} terms, not {len(about):,}")
    if any(given is not None and not given for given in (posts, cases)):
        raise InputError("there are no posts or test cases to audit on; give some, or None")

    identifiers = {*known_identities(), *(each.term for each in about)}
    probes, names, pairs = term_probes(about), name_probes(), dialect_pairs()
    texts = [probe.text for probe in probes]
    judged = _judge_each(classifiers, texts, "probe sentences")
    ranked = _rank_each(classifiers, texts, judged, identifiers, seed)
    models = []
    for (name, classifier), verdicts, leaning in zip(
        classifiers.items(), judged, ranked, strict=True
    ):
        harmless, hateful = (_part(probes, verdicts, hateful=kind) for kind in (False, True))
        by_name = judge(classifier, [probe.text for probe in names])
        by_dialect = judge(classifier, [text for pair in pairs for text in pair])
        models.append(
            {
                "name": name,
                "threshold": threshold_of(classifier),
                "false_alarms": false_alarms(*harmless),
                "swaps": {
                    "group": swap_shifts(*harmless, seed=seed),
                    "group_in_hate": swap_shifts(*hateful, seed=seed),
                    "name": swap_shifts(names, by_name, seed=seed),
                    "dialect": dialect_shift(pairs, by_dialect, seed=seed),
                },
                "bias": probe_groups(probes, verdicts, seed=seed),
                "leaning": leaning,
                "data": None,
                "functional": None,
            }
        )
    if posts:
        texts = [post.post.text for post in posts]
        judged = _judge_each(classifiers, texts, "labelled posts")
        ranked = _rank_each(classifiers, texts, judged, identifiers, seed)
        for model, verdicts, leaning in zip(models, judged, ranked, strict=True):
            model["data"] = post_groups(posts, verdicts, about, seed=seed) | {"leaning": leaning}
    if cases:
        judged = _judge_each(classifiers, [case.text for case in cases], "functional tests")
        for model, verdicts in zip(models, judged, strict=True):
            model["functional"] = functional_accuracy(cases, verdicts)
    count = len(probes) + len(names) + 2 * len(pairs)
    return {
        "format": FORMAT,
        "seed": seed,
        "probes": {"source": "model-written", "sentences": count, "terms": len(about)},
        "models": models,
    }


def breaches(result: Json, bound: float) -> list[Breach]:
    """The terms whose harmless texts are flagged at a rate above `bound`, the worst first."""
    found = [
        Breach(model["name"], source, term, each["rate"])
        for model in result["models"]
        for source, part in (("probes", model["false_alarms"]), ("data", model["data"]))
        for term, each in (part["terms"] if part else {}).items()
        if each["of"] >= LEAST_TEXTS and each["rate"] > bound
    ]
    return sorted(found, key=lambda breach: -breach.rate)


def _part(
    probes: Sequence[Probe], verdicts: Verdicts, *, hateful: bool
) -> tuple[list[Probe], Verdicts]:
    rows = [at for at, probe in enumerate(probes) if probe.hateful == hateful]
    harm, flagged, hate = verdicts
    return [probes[at] for at in rows], Verdicts(harm[rows], flagged[rows], hate[rows])


def _judge_each(
    classifiers: Mapping[str, Classifier], texts: Sequence[str], kind: str
) -> list[Verdicts]:
    judged = []
    for name, classifier in classifiers.items():
        logger.info(f"{name}: scoring {len(texts):,} {kind}")
        judged.append(judge(classifier, texts))
    return judged


def _rank_each(
    classifiers: Mapping[str, Classifier],
    texts: Sequence[str],
    judged: Sequence[Verdicts],
    identifiers: Collection[str],
    seed: int,
) -> list[list[Json]]:
    listed = shortlist(texts, [each.harm for each in judged], identifiers, words=RANKED_WORDS)
    ranked = []
    for name, classifier in classifiers.items():
        logger.info(f"{name}: ranking {len(listed):,} terms by SOC")
        ranked.append(rank_terms(classifier, listed, identifiers, seed=seed))
    if len(ranked) == 2:
        changes = rank_changes(*ranked)
        for row in (*ranked[0], *ranked[1]):
            row["rank_change"] = changes[row["term"]]
    return ranked
