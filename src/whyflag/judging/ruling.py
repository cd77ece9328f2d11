"""How a user's rules change a model's decisions: `allow` beats `flag`, which beats the model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from whyflag.decision import NORMAL, Decision, Evidence
from whyflag.judging.reasons import NO_RULE, allow_reason, despite, flag_reason, model_reason
from whyflag.judging.verdict import ModelJudge
from whyflag.models.classifier import Floats
from whyflag.text.post import Post

if TYPE_CHECKING:
    from whyflag.rules.finder import Findings, Hit

RULE = "rule"


@dataclass(frozen=True)
class NoModel:
    """Takes the model's place where rules decide alone: to it, every post is normal."""

    name: str
    labels = (NORMAL,)
    threshold = 0.5

    def probabilities(self, texts: Sequence[str]) -> Floats:
        return np.ones((len(texts), 1))

    def decide(self, posts: Sequence[Post]) -> list[Decision]:
        return [
            Decision(id=p.id, label=NORMAL, scores={NORMAL: 1.0}, reason=NO_RULE, model=self.name)
            for p in posts
        ]


def overrule(
    judge: ModelJudge | NoModel, cases: Sequence[tuple[Post, Decision, "Findings"]]
) -> list[Decision]:
    """The final decision for each post, from the judge's own and from what the rules found."""
    decisions = [own for _, own, _ in cases]
    if isinstance(judge, ModelJudge):
        # The model is asked again only where it objects to words that are allowed.
        disputed = {
            at: _without(post, cleared)
            for at, (post, own, found) in enumerate(cases)
            if _outside(own.evidence, cleared := found.cleared()) != own.evidence
        }
        rests = judge.decide(list(disputed.values())) if disputed else []
        for at, rest in zip(disputed, rests, strict=True):
            decisions[at] = _allowed(judge, *cases[at], rest)
    for at, (post, own, found) in enumerate(cases):
        if found.flags:
            model_scores = own.scores if isinstance(judge, ModelJudge) else None
            label = found.flags[0].rule.label
            flagged = with_flags(post, decisions[at], found.flags, label)
            decisions[at] = replace(flagged, scores={label: 1.0}, model_scores=model_scores)
        elif found.lifted and found.allows and not own.flagged:
            decisions[at] = _cleared(post, own, found.allows)
    return decisions


def with_flags(post: Post, model: Decision, flags: Sequence["Hit"], label: str) -> Decision:
    """The decision for `label` that cites `flags`. A model that agrees adds its other words."""
    evidence = _words(post, flags)
    ruled = flags[0].rule.label
    targets = [t for hit in flags if hit.rule.label == ruled for t in hit.rule.targets]
    if model.label == label:
        taken = {at for word in evidence for at in range(word.start, word.end)}
        evidence = sorted(evidence + _outside(model.evidence, taken), key=lambda word: word.start)
        targets += model.targets
    return replace(
        model,
        label=label,
        targets=list(dict.fromkeys(targets)),
        evidence=evidence,
        rules=_names(flags),
        reason=flag_reason(label, flags[0].rule, post.text, _words(post, flags[:1])),
    )


def _allowed(
    judge: ModelJudge, post: Post, own: Decision, found: "Findings", rest: Decision
) -> Decision:
    """The decision on a flagged post, given the model's on the `rest` without the allowed words."""
    if not rest.flagged:
        if _still_objects(own, _outside(own.evidence, found.cleared())):
            return own
        normal = replace(rest, model_scores=own.scores, warnings=own.warnings)
        return _cleared(post, normal, found.allows)
    evidence = [replace(word, text=post.text[word.start : word.end]) for word in rest.evidence]
    people = [judge.groups.get(target, target) for target in rest.targets]
    reason = model_reason(rest.label, post.text, evidence, people, unreadable=False)
    return replace(
        rest,
        evidence=evidence,
        rules=_names(found.allows),
        reason=despite(reason, found.allows[0].rule),
        model_scores=own.scores,
    )


def _still_objects(own: Decision, left: list[Evidence]) -> bool:
    """Whether the rest reads as harmless only because it was cut out of a harmful sentence.

    An attack on a group takes the group and what is said of it, and either half alone is bland. So
    there every word of the evidence must be allowed; elsewhere the strongest must.
    """
    strongest = max(own.evidence, key=lambda word: word.score)
    return bool(left) if own.targets else strongest in left


def _cleared(post: Post, normal: Decision, allows: Sequence["Hit"]) -> Decision:
    reason = allow_reason(allows[0].rule, post.text, _words(post, allows[:1]))
    return replace(normal, rules=_names(allows), reason=reason)


def _without(post: Post, cleared: set[int]) -> Post:
    """Spaces take the place of the words, so that offsets still point into the original."""
    return Post("".join(" " if at in cleared else c for at, c in enumerate(post.text)), post.id)


def _outside(evidence: Iterable[Evidence], offsets: set[int]) -> list[Evidence]:
    return [word for word in evidence if offsets.isdisjoint(range(word.start, word.end))]


def _words(post: Post, hits: Iterable["Hit"]) -> list[Evidence]:
    """The rules' words in text order, with those that overlap made one."""
    joined: list[list[int]] = []
    for start, end in sorted(span for hit in hits for span in hit.spans):
        if joined and start < joined[-1][1]:
            joined[-1][1] = max(end, joined[-1][1])
        else:
            joined.append([start, end])
    return [Evidence(start, end, post.text[start:end], 1.0, RULE) for start, end in joined]


def _names(hits: Iterable["Hit"]) -> list[str]:
    return list(dict.fromkeys(hit.rule.name for hit in hits))
