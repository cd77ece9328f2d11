"""A model and rule files as one model, joined by union or by a logistic-regression vote."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from whyflag.decision import NORMAL
from whyflag.errors import InputError
from whyflag.models.classifier import Floats, Model, OwnMethod, WordScores, clear_blanks, softmax
from whyflag.models.folder import ENSEMBLE, MANIFEST, MEMBERS, RULES, StoredModel, reading
from whyflag.models.loading import load_model
from whyflag.models.scripts import scripts_of
from whyflag.rules.finder import Findings, RuleFinder
from whyflag.text.post import Post

Method = Literal["union", "vote"]
BASE = "base"


class Voters:
    """The two systems of an ensemble's folder, each judging alone."""

    def __init__(self, folder: Path, rule_files: Sequence[str], threads: int | None = None) -> None:
        self.base: Model = load_model(folder / MEMBERS / BASE, threads=threads)
        files = [folder / RULES / Path(name).name for name in rule_files]
        self.rules = RuleFinder.load(files, threads=threads)

    def find(self, posts: Sequence[Post]) -> list[Findings]:
        found = []
        for findings in self.rules.find(posts, contested=[False] * len(posts)):
            if isinstance(findings, InputError):
                raise findings
            found.append(findings)
        return found

    def ballots(self, own: Floats, found: Sequence[Findings]) -> Floats:
        """For each post, the base's probabilities and then a 1 for the class that rules give it."""
        ruled = np.zeros((len(found), len(self.rules.labels)))
        for row, findings in zip(ruled, found, strict=True):
            if findings.flags:
                row[self.rules.labels.index(findings.flags[0].rule.label)] = 1
        return np.hstack([own, ruled])


class Ensemble(StoredModel):
    kind = ENSEMBLE

    def __init__(self, folder: Path, *, threads: int | None = None) -> None:
        super().__init__(folder)
        manifest = self._manifest
        with reading(folder / MANIFEST):
            self.method: Method = manifest["method"]
            self.voters = Voters(folder, manifest["rules"], threads)
            self.base = self.voters.base
            self.own_methods: tuple[OwnMethod, ...] = self.base.own_methods
            self.scripts = scripts_of(self.base)
            names = [*self.base.labels, *self.voters.rules.labels]
            if self.method == "union":
                # Each column of a ballot goes to the class of its name.
                self._weights = np.eye(len(self.labels))[list(map(self.labels.index, names))]
            else:
                self._weights = np.reshape(manifest["weights"], (len(names), len(self.labels)))
                self._bias = np.reshape(manifest["bias"], len(self.labels))

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        found = self.voters.find(list(map(Post, texts)))
        return self.combine(texts, self.base.predict_proba(texts), found)

    def combine(self, texts: Sequence[str], own: Floats, found: Sequence[Findings]) -> Floats:
        """The ensemble's probabilities, from the base's `own` and what the rules `found`."""
        ballots = self.voters.ballots(own, found)
        if self.method == "union":
            ballots[[bool(findings.flags) for findings in found], : own.shape[1]] = 0
            return ballots @ self._weights
        rows = softmax((ballots[:, :, None] * self._weights).sum(axis=1) + self._bias)
        return clear_blanks(rows, texts)

    def own_scores(
        self, texts: Sequence[str], labels: Sequence[str], method: OwnMethod
    ) -> list[WordScores]:
        """The base's scores. With `model`, the words of the rules that fire outweigh all others."""
        known = [label if label in self.base.labels else self.base.labels[0] for label in labels]
        scored = self.base.own_scores(texts, known, method)
        if method == "model":
            found = self.voters.find(list(map(Post, texts)))
            for (spans, scores), label, findings in zip(scored, labels, found, strict=True):
                # A rule for one harmful class does not speak for another.
                rivals = () if label == NORMAL else set(self.labels) - {label}
                hits = (hit for hit in findings.flags if hit.rule.label not in rivals)
                ruled = {at for hit in hits for span in hit.spans for at in range(*span)}
                matched = np.array([not ruled.isdisjoint(range(*span)) for span in spans], bool)
                top = 1 + np.abs(scores).max(initial=0)
                scores[matched] = -top if label == NORMAL else top
        return scored
