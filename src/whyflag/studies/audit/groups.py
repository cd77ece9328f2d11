"""Whether every group is served alike: the three bias AUCs, and error rates with their gaps."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from whyflag.corpora.corpus import LabelledPost
from whyflag.decision import NORMAL
from whyflag.metrics.arrays import Bools, finite
from whyflag.metrics.bias import BiasAucs, bias_aucs, power_mean
from whyflag.metrics.intervals import bootstrap
from whyflag.metrics.ranking import auroc
from whyflag.studies.audit.probes import Identity, Probe
from whyflag.studies.audit.rates import Json, gap, places, rate
from whyflag.studies.audit.verdicts import Verdicts
from whyflag.text.terms import Terms

AUCS = BiasAucs._fields
MOST_GROUPS = 40
RESAMPLES = 200


def probe_groups(probes: Sequence[Probe], verdicts: Verdicts, *, seed: int) -> Json:
    """For the groups that have hateful probes as well as harmless ones."""
    attacked = {probe.group for probe in probes if probe.hateful}
    members = places(probe.group for probe in probes)
    return _compare(
        np.array([probe.hateful for probe in probes]),
        verdicts,
        {group: rows for group, rows in members.items() if group in attacked},
        [probe.template for probe in probes],
        seed,
    )


def post_groups(
    posts: Sequence[LabelledPost], verdicts: Verdicts, about: Sequence[Identity], *, seed: int
) -> Json:
    """A post is in the groups of its `targets`, or else in those whose terms it holds.

    Targets serve only if harmless posts have them too: otherwise no group has a false-alarm rate.
    """
    harmful = np.array([post.label != NORMAL for post in posts])
    group_of = {each.term: each.group for each in about}
    finder = Terms(group_of)
    by_term, by_mention, by_target = defaultdict(list), defaultdict(list), defaultdict(list)
    for at, post in enumerate(posts):
        mentioned = dict.fromkeys(term for term, _ in finder.in_text(post.post.text))
        for term in () if harmful[at] else mentioned:
            by_term[term].append(at)
        for group in dict.fromkeys(group_of[term] for term in mentioned):
            by_mention[group].append(at)
        for group, share in (post.targets or {}).items():
            if share > 0.5 and group != "none":
                by_target[group].append(at)
    has_targets = any(not harmful[rows].all() for rows in by_target.values())
    terms = {term: rate(verdicts.flagged[rows]) for term, rows in by_term.items()}
    return {
        "posts": len(posts),
        "grouped_by": "targets" if has_targets else "terms",
        "terms": dict(sorted(terms.items(), key=lambda item: -item[1]["rate"])),
        **_compare(harmful, verdicts, by_target if has_targets else by_mention, None, seed),
    }


def _compare(
    harmful: Bools,
    verdicts: Verdicts,
    members: Mapping[str, list[int]],
    templates: Sequence[str] | None,
    seed: int,
) -> Json:
    # What the intervals resample: templates for probes, and otherwise posts.
    _, units = np.unique(templates or np.arange(len(harmful)), return_inverse=True)

    def errors(member: Bools) -> Json:
        fine, bad = member & ~harmful, member & harmful
        return {
            "false_alarms": rate(verdicts.flagged[fine], units[fine]),
            "misses": rate(~verdicts.flagged[bad], units[bad]),
        }

    def aucs(member: Bools) -> Json:
        intervals = bootstrap(
            lambda weights: bias_aucs(harmful, verdicts.harm, member, weights[:, units])._asdict(),
            int(units.max()) + 1,
            resamples=RESAMPLES,
            seed=seed,
        )
        return {
            name: {"auc": finite(auc), "interval": list(map(finite, intervals[name]))}
            for name, auc in bias_aucs(harmful, verdicts.harm, member)._asdict().items()
        }

    groups = {}
    for group in sorted(members, key=lambda group: -len(members[group]))[:MOST_GROUPS]:
        member = np.zeros(len(harmful), dtype=bool)
        member[members[group]] = True
        groups[group] = errors(member) | aucs(member)
    known = {
        name: [auc for each in groups.values() if (auc := each[name]["auc"]) is not None]
        for name in AUCS
    }
    return {
        "auc": finite(auroc(harmful, verdicts.harm)),
        **errors(np.ones_like(harmful)),
        "power_means": {name: finite(power_mean(each)) for name, each in known.items()},
        "gaps": {
            kind: gap({group: each[kind] for group, each in groups.items()})
            for kind in ("false_alarms", "misses")
        },
        "groups": groups,
        "groups_left_out": len(members) - len(groups),
    }
