"""The model's own verdict on a post: its label, its words and the groups attacked."""

from collections.abc import Sequence

from whyflag.decision import NORMAL, SCORE_DIGITS, UNREADABLE_SCRIPT, Decision, Evidence
from whyflag.judging.reasons import model_reason
from whyflag.models.encoder import EncoderClassifier, Prediction
from whyflag.text.post import Post

TARGET_THRESHOLD = 0.4


class ModelJudge:
    """Turns a model's predictions into decisions. Knows nothing of rules."""

    def __init__(self, model: EncoderClassifier, *, threshold: float | None = None) -> None:
        self.model = model
        self.labels = model.labels
        self.name = model.manifest.name
        self.threshold = threshold or model.manifest.calibration.threshold

    def decide(self, posts: Sequence[Post]) -> list[Decision]:
        predictions = self.model.predict([post.text for post in posts])
        return list(map(self._decide, posts, predictions))

    def _decide(self, post: Post, prediction: Prediction) -> Decision:
        probabilities = prediction.probabilities.tolist()
        scores = {
            c: round(p, SCORE_DIGITS) for c, p in zip(self.labels, probabilities, strict=True)
        }
        label, evidence, targets = NORMAL, [], []
        if 1 - probabilities[-1] >= self.threshold:
            label = max(self.labels[:-1], key=scores.__getitem__)
            evidence = self._evidence(post.text, prediction)
            targets = self._targets(prediction)
        people = [self.model.manifest.groups[target] for target in targets]
        return Decision(
            id=post.id,
            label=label,
            scores=scores,
            targets=targets,
            evidence=evidence,
            reason=model_reason(
                label, post.text, evidence, people, unreadable=prediction.unreadable
            ),
            model=self.name,
            warnings=[UNREADABLE_SCRIPT] if prediction.unreadable else [],
        )

    def _evidence(self, text: str, prediction: Prediction) -> list[Evidence]:
        scores = prediction.word_scores().tolist()
        least = min(self.model.manifest.calibration.evidence_threshold, max(scores))
        return [
            Evidence(word.start, word.end, text[word.start : word.end], round(score, SCORE_DIGITS))
            for word, score in zip(prediction.words, scores, strict=True)
            if score >= least
        ]

    def _targets(self, prediction: Prediction) -> list[str]:
        scores = dict(zip(self.model.manifest.groups, prediction.group_scores(), strict=True))
        named = (group for group, score in scores.items() if score >= TARGET_THRESHOLD)
        return sorted(named, key=scores.__getitem__, reverse=True)
