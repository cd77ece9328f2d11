"""Runs a model, with any rules that overrule it."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from whyflag.corpora.corpus import in_split
from whyflag.decision import NORMAL, Decision, Evidence
from whyflag.detector import Detector
from whyflag.explain.explainers import default_method
from whyflag.explain.masking import MaskingEngine
from whyflag.explain.methods import method_named
from whyflag.judging.ruling import RULE
from whyflag.metrics.arrays import Bools
from whyflag.metrics.ranking import best_f1_threshold
from whyflag.models.encoder import EncoderClassifier
from whyflag.models.ensemble import Ensemble
from whyflag.models.group import GroupClassifier
from whyflag.models.word_choice import choose_words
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
        self._decisions: dict[int, Decision] = {}
        self._default_method = default_method(model or detector)
        self._has_rules = bool(detector.rule_files) or isinstance(model, Ensemble)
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
        return [decision.rules for decision in self._decide(places).values()]

    def attribute(self, system: System, places: Sequence[int]) -> dict[int, Attribution]:
        found = super().attribute(system, places)
        if self.method(system) == "model" and self._evidence_threshold is not None:
            for at, (scores, _) in found.items():
                chosen = choose_words(scores.tolist(), self._evidence_threshold)
                found[at] = Attribution(scores, np.array(chosen, dtype=bool))
        if self._has_rules and self._is_default(system):
            # The words of a rule that decides rank above the model's.
            for at, decision in self._decide([at for at in found if self.flagged[at]]).items():
                scores, own = found[at]
                ruled = self._words_under(at, (e for e in decision.evidence if e.source == RULE))
                found[at] = Attribution(np.where(ruled, scores.max(initial=0) + 1, scores), own)
        return found

    def own_words(self, system: System, found: Mapping[int, Attribution]) -> dict[int, Bools]:
        """For a flagged post, what `check` shows."""
        words = super().own_words(system, found)
        if self._is_default(system) and (self._has_rules or self._evidence_threshold is None):
            flagged = [at for at in found if self.flagged[at]]
            for at, decision in self._decide(flagged).items():
                words[at] = self._words_under(at, decision.evidence)
        return words

    def _is_default(self, system: System) -> bool:
        return self.method(system) == self._default_method

    def _decide(self, places: Sequence[int]) -> dict[int, Decision]:
        """Whole decisions cost more than probabilities, so they are made only when asked for."""
        new = [at for at in places if at not in self._decisions]
        decided = self.detector.check_many([self.cases.texts[at] for at in new])
        self._decisions.update(zip(new, decided, strict=True))
        return {at: self._decisions[at] for at in places}

    def _words_under(self, at: int, evidence: Iterable[Evidence]) -> Bools:
        return touched(self.cases.words(at), ((each.start, each.end) for each in evidence))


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
