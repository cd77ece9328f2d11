"""The detector: a model and its thresholds turn posts into decisions."""

from collections.abc import Iterable, Iterator, Sized
from pathlib import Path
from typing import Self

from whyflag.decision import NORMAL, UNREADABLE_SCRIPT, Decision, Evidence
from whyflag.errors import InputError
from whyflag.models.encoder import EncoderClassifier, Prediction
from whyflag.models.folder import DEFAULT, find_model
from whyflag.reasons import model_reason
from whyflag.text.post import Post, refuse_oversized

# A stream starts with one post, so that its first decision comes at once, and doubles up to this.
POSTS_PER_CHUNK = 1024
CHARACTERS_PER_CHUNK = 500_000

SCORE_DIGITS = 4
TARGET_THRESHOLD = 0.4


class Detector:
    """Decides on posts. Safe to share between threads."""

    def __init__(self, model: EncoderClassifier, *, threshold: float | None = None) -> None:
        if threshold is not None and not 0 < threshold <= 1:
            raise InputError(f"the threshold is {threshold}; give a number above 0 and at most 1")
        self.model = model
        self.threshold = threshold or model.manifest.calibration.threshold

    @classmethod
    def load(
        cls,
        model: str | Path = DEFAULT,
        *,
        threshold: float | None = None,
        threads: int | None = None,
    ) -> Self:
        """Open the embedded model or a model folder.

        A post is flagged when the probability that it is not normal reaches `threshold`.
        `threads` bounds the cores that one call uses.
        """
        return cls(EncoderClassifier(find_model(model), threads=threads), threshold=threshold)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.model.labels

    @property
    def name(self) -> str:
        return self.model.manifest.name

    def check(self, post: str | Post) -> Decision:
        return next(self.check_many([post]))

    def check_many(self, posts: Iterable[str | Post]) -> Iterator[Decision]:
        """A decision for each post, lazily and in order."""
        if isinstance(posts, str):
            raise InputError("check_many takes many posts; use check for one")
        for chunk in _chunks(posts):
            predictions = self.model.predict([post.text for post in chunk])
            yield from map(self._decide, chunk, predictions)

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


def _chunks(posts: Iterable[str | Post]) -> Iterator[list[Post]]:
    chunk: list[Post] = []
    most, characters = POSTS_PER_CHUNK if isinstance(posts, Sized) else 1, 0
    for given in posts:
        try:
            post = _as_post(given)
        except InputError:
            yield chunk  # the posts before a bad one still get their decisions
            raise
        chunk.append(post)
        characters += len(post.text)
        if len(chunk) == most or characters > CHARACTERS_PER_CHUNK:
            yield chunk
            chunk, most, characters = [], min(2 * most, POSTS_PER_CHUNK), 0
    yield chunk


def _as_post(given: str | Post) -> Post:
    post = given if isinstance(given, Post) else Post(given)
    if not isinstance(post.text, str):
        raise InputError(f"a post must be a str, not {type(post.text).__name__}")
    refuse_oversized(post.text)
    return post
