"""The figures of one system, each with its bootstrap interval. An undefined one is None."""

from collections.abc import Callable, Sequence
from statistics import fmean, median
from typing import Any

import numpy as np

from whyflag.metrics import faithfulness
from whyflag.metrics.arrays import Bools, Floats, finite, mean
from whyflag.metrics.bias import BiasAucs, bias_aucs, power_mean
from whyflag.metrics.classification import binary_scores, confusion, one_hot
from whyflag.metrics.intervals import bootstrap
from whyflag.metrics.plausibility import soft_scores
from whyflag.metrics.ranking import auroc, macro_auroc
from whyflag.studies.evaluation.outcome import Outcome
from whyflag.studies.evaluation.run import GRAPH, TEXT, Run
from whyflag.studies.evaluation.settings import Settings
from whyflag.studies.evaluation.words import Figures, overlap_figures

Json = dict[str, Any]


def measured(figures: Figures, posts: int, settings: Settings) -> Json:
    intervals = bootstrap(figures, posts, resamples=settings.resamples, seed=settings.seed)
    values = {name: finite(v) if posts else None for name, v in figures(np.ones(posts)).items()}
    known = {name: list(each) for name, each in intervals.items() if not np.isnan(each.low)}
    return {**values, "posts": posts, "intervals": known}


def classification(run: Run) -> Json:
    """`precision`, `recall` and `f1` are those of flagging, whichever harmful class is given."""
    classes, harm = run.match.classes, 1 - run.probabilities[:, -1]
    gold, predicted = one_hot(run.gold, classes), one_hot(run.predicted, classes)
    present, occurring = gold.any(axis=0), (gold | predicted).any(axis=0)
    right = (gold & predicted).any(axis=1)

    def figures(weights: Floats) -> dict[str, Floats]:
        flagging = auroc(run.harmful, harm, weights)
        return {
            **binary_scores(run.harmful, run.flagged, weights)._asdict(),
            "macro_f1": binary_scores(gold, predicted, weights).f1[..., occurring].mean(axis=-1),
            "accuracy": mean(right, weights),
            "auroc": flagging
            if len(classes) == 2
            else macro_auroc(gold[:, present], run.probabilities[:, present], weights),
            "flagging_auroc": flagging,
        }

    each, counts = binary_scores(gold, predicted), confusion(run.gold, run.predicted, classes)
    return measured(figures, len(gold), run.settings) | {
        "predicted": int(run.flagged.sum()),
        "positives": int(run.harmful.sum()),
        "by_class": {
            name: {
                **{key: float(values[at]) for key, values in each._asdict().items()},
                "support": int(counts[at].sum()),
                "predicted_as": dict(zip(classes, map(int, counts[at]), strict=True)),
            }
            for at, name in enumerate(classes)
        },
    }


def bias(run: Run) -> Json | None:
    """As in HateXplain, a post in none of the communities is not even background."""
    if not (communities := run.cases.communities):
        return None
    kept = np.any(list(communities.values()), axis=0)
    harmful, harm = run.harmful[kept], 1 - run.probabilities[kept, -1]
    if harmful.all() or not harmful.any():
        return None
    members = {group: member[kept] for group, member in communities.items() if member.any()}

    def by_group(weights: Floats | None) -> list[BiasAucs]:
        return [bias_aucs(harmful, harm, member, weights) for member in members.values()]

    def figures(weights: Floats) -> dict[str, Floats]:
        by_kind = zip(*by_group(weights), strict=True)
        return dict(zip(BiasAucs._fields, map(power_mean, by_kind), strict=True))

    groups = {
        group: {"posts": int(member.sum()), **{k: finite(v) for k, v in aucs._asdict().items()}}
        for (group, member), aucs in zip(members.items(), by_group(None), strict=True)
    }
    return measured(figures, len(harm), run.settings) | {"groups": groups}


def plausibility(outcome: Outcome) -> Json | None:
    rationales = {at: outcome.run.cases.rationale(at) for at in outcome.positives}
    if not any(each.any() for each in rationales.values()):
        return None
    # ERASER also scores the posts in which nobody marked anything.
    places = [at for at, each in rationales.items() if each.any() or not outcome.equal]
    scores = [outcome.attributions[at].scores for at in places]
    soft = soft_scores(scores, [rationales[at] for at in places])._asdict()
    if outcome.equal:
        # Equal scores for all words would earn an AUPRC of over a half.
        abstains = np.array([not outcome.marked[at].any() for at in places])
        silent = abstains & np.array([np.ptp(each) == 0 for each in scores])
        soft["auprc"][silent] = 0

    def over(kept: Bools) -> Figures:
        some = [at for at, is_kept in zip(places, kept, strict=True) if is_kept]
        spans, gold = list(map(outcome.spans, some)), [rationales[at] for at in some]
        overlaps = overlap_figures(spans, gold, equal=outcome.equal)
        return lambda weights: overlaps(weights) | _means(soft, kept)(weights)

    return _on_all_and_on_caught(over, places, outcome)


def faithfulness_of(outcome: Outcome) -> Json | None:
    """From altered texts; for rules also from edited graphs."""
    found = {way: _faithfulness(outcome, rows) for way, rows in outcome.perturbed.items()}
    if not found:
        return None
    way = TEXT if TEXT in found else GRAPH
    return found[way] | {"altered": way, "graph_editing": found.get(GRAPH)}


def word_counts(outcome: Outcome) -> Json | None:
    """How many words the system marks in the posts that it flags."""

    def summary(places: Sequence[int]) -> Json:
        counts = [int(outcome.marked[at].sum()) for at in places]
        middle = (fmean(counts), median(counts)) if counts else (None, None)
        return {"mean": middle[0], "median": middle[1], "posts": len(counts)}

    if not outcome.marked:
        return None
    flagged = [at for at in outcome.marked if outcome.run.flagged[at]]
    caught = [at for at in flagged if outcome.run.harmful[at]]
    return {"flagged": summary(flagged), "true_positives": summary(caught)}


def _faithfulness(outcome: Outcome, rows: Floats) -> Json:
    """Of the predicted class's probability, as in ERASER."""
    run, places = outcome.run, outcome.positives
    columns = [run.match.classes.index(run.predicted[at]) for at in places]
    original, altered = run.probabilities[places, columns], rows[range(len(places)), :, columns]
    without, alone = np.split(altered[:, :-1], 2, axis=1)
    empty = altered[:, -1]
    by_post = {
        "comprehensiveness": original - without[:, 0],
        "sufficiency": original - alone[:, 0],
        "normalised_comprehensiveness": faithfulness.normalised_comprehensiveness(
            original, without[:, 0], empty
        ),
        "normalised_sufficiency": faithfulness.normalised_sufficiency(original, alone[:, 0], empty),
    }
    if outcome.shares:
        by_post["comprehensiveness_aopc"] = original - without[:, 1:].mean(axis=1)
        by_post["sufficiency_aopc"] = original - alone[:, 1:].mean(axis=1)
    return _on_all_and_on_caught(lambda kept: _means(by_post, kept), places, outcome)


def _means(by_post: dict[str, Floats], kept: Bools) -> Figures:
    return lambda weights: {name: mean(values[kept], weights) for name, values in by_post.items()}


def _on_all_and_on_caught(
    over: Callable[[Bools], Figures], places: Sequence[int], outcome: Outcome
) -> Json:
    def on(kept: Bools) -> Json:
        return measured(over(kept), int(kept.sum()), outcome.settings)

    caught = outcome.run.flagged[places]
    return on(np.ones_like(caught)) | {"true_positives": on(caught)}
