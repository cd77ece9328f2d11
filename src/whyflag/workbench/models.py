"""The model that gives a second opinion. It is opened only when a view asks for it."""

from functools import cached_property, lru_cache

from whyflag.detector import Detector
from whyflag.rules.rule import RuleSet
from whyflag.workbench.documents import Document


class Models:
    def __init__(self, model: str, rules: Document[RuleSet]) -> None:
        self._model, self._rules = model, rules
        self._ruled = lru_cache(1)(self._load_ruled)

    @cached_property
    def alone(self) -> Detector:
        return Detector.load(self._model, shipped_rules=False)

    def with_rules(self) -> Detector:
        """As `whyflag check --rules` decides."""
        if not self._rules.value.rules or self._rules.problem:
            return self.alone
        return self._ruled(self._rules.text)

    def _load_ruled(self, _text: str) -> Detector:
        return Detector.load(self.alone.model, rules=self._rules.path)
