"""An ensemble's verdict, which cites the rules that fired."""

from collections.abc import Sequence
from dataclasses import replace

from whyflag.decision import NORMAL, Decision
from whyflag.judging.ruling import with_flags
from whyflag.judging.verdict import ModelJudge
from whyflag.models.ensemble import Ensemble
from whyflag.text.post import Post


class EnsembleJudge(ModelJudge):
    model: Ensemble

    def __init__(self, model: Ensemble, base: ModelJudge, threshold: float | None) -> None:
        """`base` judges for the base model, and flags from the least harm."""
        super().__init__(model, threshold=threshold)
        self._base = base
        self.groups = self._base.groups

    def decide(self, posts: Sequence[Post]) -> list[Decision]:
        texts = [post.text for post in posts]
        found = self.model.voters.find(posts)
        own = self.model.base.predict_proba(texts)
        rows = self.model.combine(texts, own, found).tolist()
        labels = list(map(self._label, rows))
        objects = 1 - own[:, -1] >= self.model.base.threshold
        asked = [
            at
            for at, label in enumerate(labels)
            if label != NORMAL and (objects[at] or not found[at].flags)
        ]
        told = dict(zip(asked, self._base.decide([posts[at] for at in asked]), strict=True))
        decisions = []
        for at, (post, label) in enumerate(zip(posts, labels, strict=True)):
            evidence, targets = (told[at].evidence, told[at].targets) if at in told else ([], [])
            decision = self._decision(
                post, rows[at], label, evidence, targets, self._base.cannot_read(post.text)
            )
            if decision.flagged and found[at].flags:
                decision = replace(
                    with_flags(post, decision, found[at].flags, label),
                    model_scores=self._base.scores(own[at].tolist()),
                )
            decisions.append(decision)
        return decisions
