"""Explains by the rules that fire: 1 for a word that makes the label, -1 for one against it."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from whyflag.decision import NORMAL
from whyflag.detector import Detector
from whyflag.errors import InputError
from whyflag.explain.explanation import DEFAULT_BUDGET, Explainer, Question
from whyflag.explain.masking import MaskingEngine
from whyflag.explain.methods import RULE_WORDS
from whyflag.explain.words import carry_over
from whyflag.judging.shipped import SHIPPED
from whyflag.models.classifier import Classifier, Floats
from whyflag.models.ensemble import Ensemble
from whyflag.rules.finder import Findings, RuleFinder, RuleWords
from whyflag.text.post import Post, Span


class RuleMatches(Explainer):
    """The words are those that each `rule` shows, or those of its `first` match, of `all`
    matches, or of the nodes that are `named`, which leaves out what a wildcard took.
    """

    method = "rules"

    def __init__(
        self, engine: MaskingEngine, *, rule_words: str = "rule", budget: int = DEFAULT_BUDGET
    ) -> None:
        super().__init__(engine, budget=budget)
        if rule_words not in RULE_WORDS:
            raise InputError(f"a rule has no words {rule_words!r}; use {', '.join(RULE_WORDS)}")
        given = engine.classifier
        finder, self._citing = _rules_of(given), None
        if finder is None and isinstance(given, Detector) and given.shipped:
            finder = RuleFinder.load(sorted(SHIPPED.glob("*.toml")), unmask=False)
            self._citing = given
        if finder is None:
            raise InputError(
                f"{getattr(given, 'name', 'this classifier')} has no rules; "
                "give a rule file as the model or beside it, or use another method"
            )
        self._finder = (
            finder if rule_words == "rule" else finder.showing(cast(RuleWords, rule_words))
        )

    def _answer(self, questions: Sequence[Question]) -> list[Floats]:
        answers = []
        for question, findings in zip(questions, self._findings(questions), strict=True):
            signs = dict(_signed_words(findings, question.label))
            answers.append(carry_over(list(signs), np.array(list(signs.values())), question.words))
        return answers

    def _findings(self, questions: Sequence[Question]) -> Iterator[Findings]:
        posts = [Post(question.text) for question in questions]
        found = self._finder.find(posts, contested=[True] * len(posts))
        # whyflag's own rules decide nothing, so only those count that the decision cites.
        decisions = self._citing.check_many(posts) if self._citing else None
        for findings in found:
            if isinstance(findings, InputError):
                raise findings
            if decisions:
                cited = next(decisions).rules
                yield Findings(tuple(hit for hit in findings.flags if hit.rule.name in cited))
            else:
                yield findings


def _rules_of(classifier: Classifier) -> RuleFinder | None:
    """The user's rules, or else those that vote in an ensemble."""
    if isinstance(classifier, Detector):
        return classifier.rules or _rules_of(classifier.model)
    return classifier.voters.rules if isinstance(classifier, Ensemble) else None


def _signed_words(findings: Findings, label: str) -> Iterator[tuple[Span, float]]:
    sign = -1.0 if label == NORMAL else 1.0
    yield from ((span, -sign) for hit in findings.allows for span in sorted(hit.spans))
    for hit in findings.flags:
        if label in (hit.rule.label, NORMAL):
            yield from ((span, sign) for span in sorted(hit.spans))
