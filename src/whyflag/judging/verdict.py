"""The model's own verdict on a post: its label, its words and the groups attacked."""

from collections.abc import Mapping, Sequence
from itertools import compress

from whyflag.decision import NORMAL, SCORE_DIGITS, UNREADABLE_SCRIPT, Decision, Evidence
from whyflag.judging.reasons import model_reason
from whyflag.models.classifier import Floats, Model
from whyflag.models.encoder import EncoderClassifier, Prediction
from whyflag.models.scripts import is_unreadable
from whyflag.models.word_choice import choose_words
from whyflag.text.post import Post

TARGET_THRESHOLD = 0.4


class ModelJudge:
    """Turns any model's predictions into decisions. Knows nothing of the user's rules."""

    def __init__(self, model: Model, *, threshold: float | None = None) -> None:
        self.model = model
        self.labels = model.labels
        self.name = model.name
        self.threshold = threshold or model.threshold
        # Each target that a decision can name, with what a reason calls its people.
        self.groups: Mapping[str, str] = {}

    def probabilities(self, texts: Sequence[str]) -> Floats:
        return self.model.predict_proba(texts)

    def decide(self, posts: Sequence[Post]) -> list[Decision]:
        # The multitask model needs no explainer, and should not wait for one to load.
        from whyflag.judging.evidence import find_evidence

        rows = self.probabilities([post.text for post in posts]).tolist()
        labels = list(map(self._label, rows))
        flagged = {at: label for at, label in enumerate(labels) if label != NORMAL}
        found = find_evidence(self.model, [posts[at].text for at in flagged], [*flagged.values()])
        evidence = dict(zip(flagged, found, strict=True))
        return [
            self._decision(post, row, label, evidence.get(at, []), [], self.cannot_read(post.text))
            for at, (post, row, label) in enumerate(zip(posts, rows, labels, strict=True))
        ]

    def cannot_read(self, text: str) -> bool:
        return is_unreadable(text, self.model)

    def scores(self, row: list[float]) -> dict[str, float]:
        return {label: round(p, SCORE_DIGITS) for label, p in zip(self.labels, row, strict=True)}

    def _label(self, row: list[float]) -> str:
        if 1 - row[-1] < self.threshold:
            return NORMAL
        # Of scores that read alike, the graver class wins.
        shown = [round(p, SCORE_DIGITS) for p in row[:-1]]
        return self.labels[shown.index(max(shown))]

    def _decision(
        self,
        post: Post,
        row: list[float],
        label: str,
        evidence: list[Evidence],
        targets: list[str],
        unreadable: bool,
    ) -> Decision:
        people = [self.groups[target] for target in targets]
        return Decision(
            id=post.id,
            label=label,
            scores=self.scores(row),
            targets=targets,
            evidence=evidence,
            reason=model_reason(label, post.text, evidence, people, unreadable=unreadable),
            model=self.name,
            warnings=[UNREADABLE_SCRIPT] if unreadable else [],
        )


class MultitaskJudge(ModelJudge):
    """For the network whose one pass gives the classes, the words and the groups."""

    model: EncoderClassifier

    def __init__(self, model: EncoderClassifier, *, threshold: float | None = None) -> None:
        super().__init__(model, threshold=threshold)
        self.groups = model.manifest.groups

    def decide(self, posts: Sequence[Post]) -> list[Decision]:
        predictions = self.model.predict([post.text for post in posts])
        return list(map(self._decide, posts, predictions))

    def _decide(self, post: Post, prediction: Prediction) -> Decision:
        row = prediction.probabilities.tolist()
        label, evidence, targets = self._label(row), [], []
        if label != NORMAL:
            evidence, targets = self._evidence(post.text, prediction), self._targets(prediction)
        return self._decision(post, row, label, evidence, targets, prediction.unreadable)

    def _evidence(self, text: str, prediction: Prediction) -> list[Evidence]:
        scores = prediction.word_scores().tolist()
        chosen = choose_words(scores, self.model.manifest.calibration.evidence_threshold)
        return [
            Evidence(word.start, word.end, text[word.start : word.end], round(score, SCORE_DIGITS))
            for word, score in compress(zip(prediction.words, scores, strict=True), chosen)
        ]

    def _targets(self, prediction: Prediction) -> list[str]:
        scores = dict(zip(self.groups, prediction.group_scores().tolist(), strict=True))
        named = (group for group, score in scores.items() if score >= TARGET_THRESHOLD)
        return sorted(named, key=scores.__getitem__, reverse=True)
