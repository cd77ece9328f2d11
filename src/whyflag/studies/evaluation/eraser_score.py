"""Scores predictions in ERASER's layout, with the keys and figures of ERASER's own score file."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from whyflag.corpora.eraser import (
    Annotation,
    ClassScores,
    Perturbed,
    Prediction,
    Sentences,
    check_span,
    read_annotations,
    read_documents,
    read_predictions,
)
from whyflag.errors import InputError
from whyflag.metrics import plausibility
from whyflag.metrics.arrays import Floats, floats, mean
from whyflag.metrics.classification import Scores, classification_report
from whyflag.metrics.faithfulness import AOPC_SHARES, entropy, kl_divergence

logger = logging.getLogger(__name__)

Instance = tuple[str, str]  # an annotation and one of its documents
SpansOf = dict[Instance, list[tuple[int, int]]]


def score_eraser(
    folder: str | Path,
    predictions: str | Path,
    *,
    split: str,
    iou_thresholds: Sequence[float] = (plausibility.IOU_THRESHOLD,),
    aopc_thresholds: Sequence[float] = AOPC_SHARES,
) -> dict[str, Any]:
    """Every metric that the predictions have the fields for."""
    folder = Path(folder)
    gold = {each.annotation_id: each for each in read_annotations(folder, split)}
    given = read_predictions(Path(predictions))
    documents = read_documents(folder, (r.docid for each in given for r in each.rationales))
    try:
        _check_coverage(gold, given, split)
        scores = _hard(gold, given, documents, iou_thresholds)
        for unit in ("token", "sentence"):
            scores |= _soft(unit, gold, given, documents)
        if _all_have(given, "classification"):
            scores["classification_scores"] = _classification(gold, given, aopc_thresholds)
        if not scores:
            raise InputError("nothing to score; give rationales, a classification, or both")
    except InputError as error:
        raise InputError(f"{predictions}: {error}") from None
    return scores


def _check_coverage(gold: Mapping[str, Annotation], given: list[Prediction], split: str) -> None:
    predicted = {each.annotation_id for each in given}
    if unknown := sorted(predicted - gold.keys()):
        raise InputError(f"{split}.jsonl has no annotation {unknown[0]!r}; is --split right?")
    if missing := sorted(gold.keys() - predicted):
        lack = f"{len(missing):,} of {len(gold):,} annotations have no prediction"
        if any(each.classification is not None for each in given):
            raise InputError(f"{lack}, such as {missing[0]!r}; add a line for each")
        logger.warning(f"{lack}, such as {missing[0]!r}. They count as having no hard rationale.")


def _all_have(given: Sequence[Prediction], field: str) -> bool:
    """A field that only some predictions have is an error: a figure on those would flatter."""
    lacking = [each.annotation_id for each in given if getattr(each, field) is None]
    if 0 < len(lacking) < len(given):
        raise InputError(f"{lacking[0]!r} has no {field}, as others do; give it for all or none")
    return not lacking


def _gold_spans(annotations: Iterable[Annotation], unit: str) -> SpansOf:
    spans = defaultdict(list)
    for annotation in annotations:
        for each in (each for group in annotation.evidences for each in group):
            span = getattr(each, f"start_{unit}"), getattr(each, f"end_{unit}")
            spans[annotation.annotation_id, each.docid].append(span)
    return dict(spans)


def _hard(
    gold: Mapping[str, Annotation],
    given: list[Prediction],
    documents: Mapping[str, Sentences],
    thresholds: Sequence[float],
) -> dict[str, Any]:
    marked: SpansOf = {}
    for name, rationale in ((p.annotation_id, each) for p in given for each in p.rationales):
        if (hard := rationale.hard_rationale_predictions) is not None:
            spans = marked.setdefault((name, rationale.docid), [])
            spans += ((span.start_token, span.end_token) for span in hard)
    if not marked:
        return {}
    truth = _gold_spans(gold.values(), "token")
    for (name, docid), spans in marked.items():
        length = sum(map(len, documents[docid]))
        for span in spans:
            check_span(*span, length, repr(name))
        for before, after in pairwise(sorted(set(spans))):
            if after[0] < before[1]:
                raise InputError(f"{name!r}: the spans {before} and {after} overlap; merge them")
    for (name, docid), spans in truth.items():
        for span in (span for span in spans if docid in documents and span != (-1, -1)):
            check_span(*span, sum(map(len, documents[docid])), f"the gold of {name!r}")

    instances = list(truth | marked)
    ours, theirs = ([side.get(key, []) for key in instances] for side in (marked, truth))
    overlaps = {least: plausibility.iou_counts(ours, theirs, least) for least in thresholds}
    return {
        "iou_scores": [
            {
                "threshold": threshold,
                "micro": _prf(plausibility.micro(counts)),
                "macro": _prf(plausibility.iou_macro(counts)),
            }
            for threshold, counts in overlaps.items()
        ],
        "rationale_prf": _averages(plausibility.span_counts(ours, theirs)),
        "token_prf": _averages(plausibility.token_counts(ours, theirs)),
    }


def _averages(counts: plausibility.Counts) -> dict[str, dict[str, float]]:
    return {
        "instance_micro": _prf(plausibility.micro(counts)),
        "instance_macro": _prf(plausibility.instance_macro(counts)),
    }


def _prf(scores: Scores) -> dict[str, float]:
    return dict(zip(("p", "r", "f1"), map(float, scores), strict=True))


def _soft(
    unit: str,
    gold: Mapping[str, Annotation],
    given: list[Prediction],
    documents: Mapping[str, Sentences],
) -> dict[str, Any]:
    field = "soft_rationale_predictions" if unit == "token" else "soft_sentence_predictions"
    rationales = [(p.annotation_id, each) for p in given for each in p.rationales]
    if all(getattr(each, field) is None for _, each in rationales):
        return {}
    spans, scores, truths = _gold_spans(gold.values(), unit), [], []
    for name, rationale in rationales:
        sentences, values = documents[rationale.docid], getattr(rationale, field) or []
        length = sum(map(len, sentences)) if unit == "token" else len(sentences)
        if len(values) != length:
            raise InputError(
                f"{name!r}: {field} has {len(values)} scores, and the document "
                f"{rationale.docid!r} has {length} {unit}s; give one for each"
            )
        scores.append(floats(values))
        truths.append(plausibility.covered(spans.get((name, rationale.docid), ()), length))
    means = (float(mean(each)) for each in plausibility.soft_scores(scores, truths))
    keys = ("auprc", "average_precision", "roc_auc_score")
    return {f"{unit}_soft_metrics": dict(zip(keys, means, strict=True))}


def _classification(
    gold: Mapping[str, Annotation], given: list[Prediction], shares: Sequence[float]
) -> dict[str, Any]:
    truth = [gold[each.annotation_id].classification for each in given]
    report = classification_report(truth, [each.classification or "" for each in given])
    spellings = {label.strip().casefold(): label for label in truth}
    for label in sorted({each.classification or "" for each in given} - set(truth)):
        if meant := spellings.get(label.strip().casefold()):
            logger.warning(f"The class {label!r} is not the gold's {meant!r}, and counts as wrong.")
    shares = sorted(set(shares)) if _all_have(given, "thresholded_scores") else []
    scores = {"accuracy": report["accuracy"], "prf": report, "aopc_thresholds": shares or None}
    for name in ("comprehensiveness", "sufficiency"):
        field = f"{name}_classification_scores"
        scores |= {f"{name}{kind}": None for kind in ("", "_entropy", "_kl", "_aopc")}
        if _all_have(given, field):
            before, after = _rows(given, given, field)
            scores[name] = _drop(before, after)
            scores[f"{name}_entropy"] = float(np.mean(entropy(before) - entropy(after)))
            scores[f"{name}_kl"] = float(np.mean(kl_divergence(after, before)))
        points = [_drop(*_rows(given, [_at(p, share) for p in given], field)) for share in shares]
        scores[f"{name}_aopc_points"] = points or None
        if points:
            scores[f"{name}_aopc"] = float(np.mean(points))
    return scores


def _at(prediction: Prediction, share: float) -> Perturbed:
    for each in prediction.thresholded_scores or ():
        if each.threshold == share:
            return each
    raise InputError(
        f"{prediction.annotation_id!r} has no thresholded_scores for {share}; "
        "add them, or name those that it has with --aopc-thresholds"
    )


def _rows(given: list[Prediction], changed: Sequence[Perturbed], field: str) -> Floats:
    """The class probabilities before and after a change, with the declared class first."""
    pairs = []
    for prediction, perturbed in zip(given, changed, strict=True):
        before: ClassScores = prediction.classification_scores or {}
        after: ClassScores = getattr(perturbed, field) or {}
        if prediction.classification not in before or before.keys() != after.keys():
            raise InputError(
                f"{prediction.annotation_id!r}: classification_scores and {field} must both give "
                f"the same classes, among them the predicted {prediction.classification!r}"
            )
        classes = sorted(before, key=lambda name: name != prediction.classification)
        pairs.append([[scores[name] for name in classes] for scores in (before, after)])
    rows = np.zeros((2, len(pairs), max(len(before) for before, _ in pairs)))
    for at, pair in enumerate(pairs):
        rows[:, at, : len(pair[0])] = pair
    return rows


def _drop(before: Floats, after: Floats) -> float:
    return float(np.mean(before[:, 0] - after[:, 0]))
