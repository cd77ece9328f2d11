"""Evaluates systems side by side. Whatever two of them share is worked out once."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np

from whyflag.corpora.corpus import LabelledPost, split_named
from whyflag.detector import is_rule_file
from whyflag.errors import InputError
from whyflag.models.folder import short_name
from whyflag.rules.gold import index_posts
from whyflag.studies.evaluation import figures
from whyflag.studies.evaluation.cases import Cases, default_split
from whyflag.studies.evaluation.figures import Json
from whyflag.studies.evaluation.model_run import ModelRun
from whyflag.studies.evaluation.outcome import Outcome
from whyflag.studies.evaluation.rule_run import RuleRun
from whyflag.studies.evaluation.run import Attribution, Run
from whyflag.studies.evaluation.settings import CONVENTIONS, Settings, System

FORMAT = 1


def evaluate(
    systems: System | Sequence[System],
    posts: Sequence[LabelledPost],
    *,
    split: str | None = None,
    settings: Settings | None = None,
    corpus: str = "",
) -> "Evaluation":
    """Score the systems on one split of `posts`, by default the most held-out one.

    Give the posts of every split: a group's threshold is chosen on `val`. `corpus` is their name.
    """
    systems = [systems] if isinstance(systems, System) else list(systems)
    settings = settings or Settings()
    if not systems:
        raise InputError("there is no system to evaluate; give at least one")
    split = split_named(split) if split else default_split(posts)
    if any(map(is_rules, systems)):
        posts = _with_readable_graphs(posts, split)
    return Evaluation(systems, Cases(posts, split, seed=settings.seed), settings, corpus)


def is_rules(system: System) -> bool:
    return isinstance(system.model, str | Path) and is_rule_file(system.model)


class Evaluation:
    def __init__(
        self, systems: Sequence[System], cases: Cases, settings: Settings, corpus: str
    ) -> None:
        self.systems, self.cases, self.settings, self.corpus = systems, cases, settings, corpus
        # The annotators' agreement with their union, for the reports to show beside the systems'.
        self.annotators: Json | None = None
        runs: dict[object, Run] = {}
        self.runs = []
        for system in systems:
            key = (system.model, *map(str, system.rules), system.threshold, *system.match.items())
            if key not in runs:
                runs[key] = (RuleRun if is_rules(system) else ModelRun)(system, cases, settings)
            self.runs.append(runs[key])
        self._labels = {
            run: {"classification": figures.classification(run), "bias": figures.bias(run)}
            for run in runs.values()
        }
        self._attributions: dict[object, dict[int, Attribution]] = {}
        self._score()

    def under(self, convention: str) -> Self:
        """The same predictions and attributions, scored by another convention."""
        if convention == self.settings.convention:
            return self
        other = copy(self)
        other.settings, other.annotators = replace(self.settings, convention=convention), None
        other._score()
        return other

    def to_dict(self) -> Json:
        """One system's result stands at the top level, and several stand under `systems`."""
        head = {
            "format": FORMAT,
            "corpus": self.corpus,
            "split": self.cases.split,
            "posts": len(self.cases.posts),
            "convention": self.settings.convention,
            "convention_note": CONVENTIONS[self.settings.convention],
            "seed": self.settings.seed,
            "resamples": self.settings.resamples,
        }
        body = {"systems": self.results} if self.results[1:] else self.results[0]
        return head | body | ({"annotators": self.annotators} if self.annotators else {})

    def _score(self) -> None:
        self.outcomes = [
            Outcome(system, run, self._attribute(system, run), self.settings)
            for system, run in zip(self.systems, self.runs, strict=True)
        ]
        self.results = list(map(self._result, self.outcomes))

    def _attribute(self, system: System, run: Run) -> dict[int, Attribution]:
        """For the harmful posts, and for the false alarms, which the error browser shows."""
        key = (run, run.method(system), system.rule_words, repr(system.options))
        if self.settings.explain and key not in self._attributions:
            alarms = run.flagged & ~run.harmful & self.settings.false_alarms
            kinds = map(np.flatnonzero, (run.harmful, alarms))
            drawn = (self.cases.sample(k.tolist(), self.settings.most_explained) for k in kinds)
            self._attributions[key] = run.attribute(system, sorted(at for k in drawn for at in k))
        return self._attributions.get(key, {})

    def _name(self, system: System) -> str:
        """A file or folder goes by its last part, unless another system's ends alike."""
        namesakes = {str(each.model) for each in self.systems if _short(each) == _short(system)}
        name = _short(system)
        if len(namesakes) > 1 and isinstance(system.model, str | Path):
            name = str(system.model)
        return " + ".join([name, *(Path(file).name for file in system.rules)])

    def _result(self, outcome: Outcome) -> Json:
        run, explained = outcome.run, self.settings.explain
        notes = [run.match.describe(), *run.notes]
        if explained and (harmful := int(run.harmful.sum())) > self.settings.most_explained:
            most = self.settings.most_explained
            notes.append(f"A random {most:,} of the {harmful:,} harmful posts were explained.")
        return {
            "system": outcome.system.name or self._name(outcome.system),
            "model": run.detector.name,
            "explanation": outcome.explanation_name if explained else None,
            "method": outcome.method if explained else None,
            "words": outcome.words if explained else None,
            "threshold": None if isinstance(run, RuleRun) else run.detector.threshold,
            "classes": {"system": dict(run.match.system), "corpus": dict(run.match.corpus)},
            "notes": list(dict.fromkeys(filter(None, notes))),
            **self._labels[run],
            "plausibility": figures.plausibility(outcome),
            "faithfulness": figures.faithfulness_of(outcome),
            "word_counts": figures.word_counts(outcome),
        }


def _short(system: System) -> str:
    return short_name(system.model) if isinstance(system.model, str | Path) else system.model.name


def _with_readable_graphs(posts: Sequence[LabelledPost], split: str) -> list[LabelledPost]:
    """A post whose graph cannot be read is left out for every system, with a warning."""
    supplied = [post for post in posts if post.graph and split in (post.split, "all")]
    unreadable = set(map(id, supplied)) - set(map(id, index_posts(supplied).posts))
    return [post for post in posts if id(post) not in unreadable]
