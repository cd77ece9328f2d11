"""Writes an evaluation's gold and predictions in ERASER's layout, by the published convention."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from whyflag.corpora.eraser import (
    Annotation,
    Evidence,
    Prediction,
    Rationale,
    Thresholded,
    TokenSpan,
    write_documents,
    write_records,
)
from whyflag.errors import InputError
from whyflag.metrics.arrays import Floats
from whyflag.metrics.plausibility import merged_spans
from whyflag.studies.evaluation.outcome import Outcome
from whyflag.studies.evaluation.settings import PUBLISHED
from whyflag.studies.evaluation.study import Evaluation

PREDICTIONS = "predictions.jsonl"


def check_folder(folder: Path) -> None:
    """Before the work, so that a mistyped name costs no wait."""
    if not folder.absolute().parent.is_dir():
        raise InputError(f"{folder}: there is no folder {folder.parent}; make it first")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists; name a new or empty folder")


def write_eraser(evaluation: Evaluation, folder: Path) -> None:
    """The harmful posts that were explained. Several systems get a numbered folder each."""
    check_folder(folder)
    outcomes = evaluation.under(PUBLISHED).outcomes
    if not all(outcome.positives for outcome in outcomes):
        raise InputError(f"{folder}: no harmful post was explained, so there is nothing to write")
    ids = [each.post.id or "" for each in evaluation.cases.posts]
    if not all(ids) or len(set(ids)) < len(ids):
        ids = [str(number) for number in range(1, len(ids) + 1)]
    folder = folder.resolve()
    with TemporaryDirectory(dir=folder.parent, prefix=".whyflag-") as drafts:
        draft = Path(drafts, "eraser")
        for number, outcome in enumerate(outcomes, 1):
            _write(outcome, ids, draft / str(number) if outcomes[1:] else draft)
        draft.replace(folder)


def _write(outcome: Outcome, ids: Sequence[str], folder: Path) -> None:
    cases = outcome.run.cases
    tokens = {
        at: [re.sub(r"\s", "_", cases.texts[at][start:end]) for start, end in cases.words(at)]
        for at in outcome.positives
    }
    gold = (_annotation(outcome, at, ids[at], words) for at, words in tokens.items())
    folder.mkdir(parents=True)
    write_documents(folder, {ids[at]: words for at, words in tokens.items()})
    write_records(folder / f"{cases.split}.jsonl", gold)
    write_records(folder / PREDICTIONS, _predictions(outcome, ids))


def _annotation(outcome: Outcome, at: int, name: str, tokens: list[str]) -> Annotation:
    evidence = [
        Evidence(
            docid=name,
            text=" ".join(tokens[start:end]),
            start_token=start,
            end_token=end,
            start_sentence=-1,
            end_sentence=-1,
        )
        for start, end in merged_spans(outcome.run.cases.rationale(at))
    ]
    return Annotation(
        annotation_id=name,
        classification=outcome.run.gold[at],
        evidences=[evidence] if evidence else [],
        query="What is the class?",
        query_type=None,
        docids=[name],
    )


def _predictions(outcome: Outcome, ids: Sequence[str]) -> Iterator[Prediction]:
    run, selections = outcome.run, 1 + len(outcome.shares)

    def named(row: Floats) -> dict[str, float]:
        return dict(zip(run.match.classes, row.clip(min=0).tolist(), strict=True))

    for at, rows in zip(outcome.positives, next(iter(outcome.perturbed.values())), strict=True):
        without, alone = list(map(named, rows[:selections])), list(map(named, rows[selections:-1]))
        rationale = Rationale(
            docid=ids[at],
            hard_rationale_predictions=[
                TokenSpan(start_token=start, end_token=end) for start, end in outcome.spans(at)
            ],
            soft_rationale_predictions=outcome.attributions[at].scores.tolist(),
        )
        prediction = Prediction(
            annotation_id=ids[at],
            rationales=[rationale],
            classification=run.predicted[at],
            classification_scores=named(run.probabilities[at]),
            comprehensiveness_classification_scores=without[0],
            sufficiency_classification_scores=alone[0],
        )
        if outcome.shares:
            prediction.thresholded_scores = [
                Thresholded(
                    threshold=share,
                    comprehensiveness_classification_scores=without[place],
                    sufficiency_classification_scores=alone[place],
                )
                for place, share in enumerate(outcome.shares, 1)
            ]
        yield prediction
