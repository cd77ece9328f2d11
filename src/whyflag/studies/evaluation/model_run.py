"""Runs a model, with any rules that overrule it."""

from collections.abc import Sequence

import numpy as np

from whyflag.corpora.corpus import in_split
from whyflag.decision import NORMAL, Decision
from whyflag.detector import Detector
from whyflag.explain.explainers import default_method
from whyflag.explain.masking import MaskingEngine
from whyflag.explain.methods import method_named
from whyflag.judging.ruling import RULE
from whyflag.metrics.ranking import best_f1_threshold
from whyflag.models.encoder import EncoderClassifier
from whyflag.models.group import GroupClassifier
from whyflag.studies.evaluation.cases import Cases
from whyflag.studies.evaluation.classes import match_classes
from whyflag.studies.evaluation.run import Attribution, Run
from whyflag.studies.evaluation.settings import Settings, System
from whyflag.studies.evaluation.words import touched


class ModelRun(Run):
    def __init__(self, system: System, cases: Cases, settings: Settings) -> None:
        detector, note = _open(system, cases, settings)
        match = match_classes(detector.labels, cases.labels, given=system.match)
        engine = MaskingEngine(detector)
        rows = engine.predict_proba(cases.texts)
        super().__init__(detector, engine, cases, settings, match=match, rows=rows)
        self.notes += [note] if note else []
        model = detector.model if detector.has_model else None
        self._default_method = default_method(model or detector)
        self._has_rules = bool(detector.rule_files) or hasattr(model, "base")
        network = model.network if isinstance(model, GroupClassifier) else model
        self._evidence_threshold = None
        if isinstance(network, EncoderClassifier) and "model" in network.own_methods:
            self._evidence_threshold = network.manifest.calibration.evidence_threshold

    def method(self, system: System) -> str:
        return method_named(system.method) if system.method else self._default_method

    def chooses_words(self, system: System) -> bool:
        has_threshold = self._evidence_threshold is not None
        return self.method(system) == "rules" or (self._is_default(system) and has_threshold)

    def fired(self, places: Sequence[int]) -> list[list[str]]:
        if not self._has_rules:
            return [[] for _ in places]
        return [decision.rules for decision in self._decisions(places)]

    def attribute(self, system: System, places: Sequence[int]) -> dict[int, Attribution]:
        found = super().attribute(system, places)
        if self.method(system) == "model" and self._evidence_threshold is not None:
            for at, (scores, _) in found.items():
                least = min(self._evidence_threshold, scores.max(initial=0))
                found[at] = Attribution(scores, (scores > 0) & (scores >= least))
        if self._has_rules and self._is_default(system):
            for at, decision in zip(list(found), self._decisions(list(found)), strict=True):
                if decision.flagged and decision.rules:
                    found[at] = self._as_decided(at, found[at], decision)
        return found

    def _is_default(self, system: System) -> bool:
        return self.method(system) == self._default_method

    def _decisions(self, places: Sequence[int]) -> list[Decision]:
        return list(self.detector.check_many([self.cases.texts[at] for at in places]))

    def _as_decided(self, at: int, model: Attribution, decision: Decision) -> Attribution:
        """The decision's evidence, with the rules' words ranked above the model's."""
        words, evidence = self.cases.words(at), decision.evidence
        ruled = touched(words, ((each.start, each.end) for each in evidence if each.source == RULE))
        scores = np.where(ruled, model.scores.max(initial=0) + 1, model.scores)
        return Attribution(scores, touched(words, ((each.start, each.end) for each in evidence)))


def _open(system: System, cases: Cases, settings: Settings) -> tuple[Detector, str | None]:
    """On a corpus whose one harmful class is a group, a multitask model uses that group's head."""
    detector = system.model
    if not isinstance(detector, Detector):
        detector = Detector.load(
            detector,
            rules=system.rules,
            threshold=system.threshold,
            shipped_rules=False,  # they only add citations
            threads=settings.threads,
        )
    targets = sorted(cases.labels - {NORMAL})
    network = detector.model if detector.has_model else None
    if system.match or len(targets) != 1 or not isinstance(network, EncoderClassifier):
        return detector, None
    [target] = targets
    groups, classes = network.manifest.groups, network.labels
    if target.casefold() not in {*map(str.casefold, groups)} - {*map(str.casefold, classes)}:
        return detector, None

    head, threshold, why = GroupClassifier(network, target), system.threshold, "as given"
    if threshold is None:
        val = in_split(cases.corpus, "val")
        gold = [post.label == target for post in val]
        threshold, why = head.threshold, "since there are no validation posts to choose on"
        if any(gold):
            scores = head.predict_proba([each.post.text for each in val])[:, 0]
            threshold = max(best_f1_threshold(gold, scores), 1e-6)
            why = "the best on the validation posts"
            why += ", which are also scored here" if cases.split in ("val", "all") else ""
    detector = Detector.load(
        head, rules=detector.rule_files, threshold=threshold, threads=settings.threads
    )
    return detector, f"Its head for {target} decides, at the threshold {threshold:.3f}, {why}."
