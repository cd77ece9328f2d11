"""An evaluation as one web page: the tables, a plot, and a browser of the errors."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from whyflag.decision import NORMAL
from whyflag.metrics.arrays import Bools
from whyflag.metrics.plausibility import merged_spans
from whyflag.report.page import render
from whyflag.report.plots import COLOURS, Point, scatter
from whyflag.studies.evaluation.outcome import Outcome
from whyflag.studies.evaluation.study import Evaluation
from whyflag.studies.evaluation.tables import (
    bias_by_group,
    comparable,
    heading,
    notes,
    tables,
    terms,
)
from whyflag.text.post import Span

# These keep the page quick to open, whatever the corpus.
MOST_ERRORS = 1000
MOST_CHARACTERS = 3000

KINDS = {"fp": "False positive", "fn": "False negative", "other": "Wrong class"}


class Verdict(NamedTuple):
    """What one system made of a post. `error` is one of `KINDS`, or empty."""

    label: str
    harm: float
    error: str
    spans: list[Span]
    rules: list[str]


class Mistake(NamedTuple):
    """A post that some system gets wrong."""

    id: str
    text: str
    is_cut: bool
    label: str
    rationale: list[Span]
    verdicts: list[Verdict]


def to_html(evaluation: Evaluation) -> str:
    errors = {run: list(map(_error, run.gold, run.predicted)) for run in evaluation.runs}
    wrong = np.flatnonzero(np.array(list(errors.values())).astype(bool).any(axis=0)).tolist()
    mistakes = list(_mistakes(evaluation, evaluation.cases.sample(wrong, MOST_ERRORS)))
    sections = groupby(tables(evaluation), key=lambda table: table.section)
    return render(
        "evaluation.html",
        heading=heading(evaluation),
        terms=terms(evaluation),
        notes=notes(evaluation),
        results=evaluation.results,
        sections={section: list(found) for section, found in sections},
        groups=bias_by_group(evaluation),
        plot=_plot(evaluation),
        mistakes=mistakes,
        wrong=len(wrong),
        firsts=sorted(set(map(evaluation.runs.index, evaluation.runs))),
        has_best=len(evaluation.results) > 1 and comparable(evaluation),
        kinds=KINDS,
        colours=COLOURS,
    )


def _plot(evaluation: Evaluation) -> Markup | None:
    points, results = [], evaluation.results
    several_models = len({each["system"] for each in results}) > 1
    for at, result in enumerate(results):
        if (x := result["faithfulness"]) and (y := result["plausibility"]):
            namesakes = sum(each["system"] == result["system"] for each in results) > 1
            parts = [result["system"]] * (several_models or not namesakes)
            name = ": ".join(parts + [result["explanation"]] * namesakes)
            ranges = x["intervals"].get("comprehensiveness"), y["intervals"].get("token_f1")
            points.append(Point(name, x["comprehensiveness"], y["token_f1"], *ranges, series=at))
    if not points:
        return None
    return scatter(
        points, x_title="Faithfulness (comprehensiveness)", y_title="Plausibility (token F1)"
    )


def _error(gold: str, predicted: str) -> str:
    if gold == predicted:
        return ""
    return "fp" if gold == NORMAL else "fn" if predicted == NORMAL else "other"


def _mistakes(evaluation: Evaluation, places: list[int]) -> Iterator[Mistake]:
    cases = evaluation.cases
    fired = {run: run.fired(places) for run in set(evaluation.runs)}
    for number, at in enumerate(places):
        post, text = cases.posts[at], cases.texts[at]
        yield Mistake(
            post.post.id or str(at + 1),
            text[:MOST_CHARACTERS],
            len(text) > MOST_CHARACTERS,
            post.label,
            _stretches(cases.words(at), cases.rationale(at)),
            [_verdict(each, at, fired[each.run][number]) for each in evaluation.outcomes],
        )


def _verdict(outcome: Outcome, at: int, rules: list[str]) -> Verdict:
    run = outcome.run
    spans = _stretches(run.cases.words(at), outcome.marked[at]) if at in outcome.marked else []
    error = _error(run.gold[at], run.predicted[at])
    return Verdict(run.predicted[at], 1 - run.probabilities[at, -1], error, spans, rules)


def _stretches(words: Sequence[Span], marked: Bools) -> list[Span]:
    spans = (Span(words[first].start, words[last - 1].end) for first, last in merged_spans(marked))
    return [span for span in spans if span.start < MOST_CHARACTERS]
