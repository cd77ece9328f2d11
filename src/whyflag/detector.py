"""The detector: a model and its thresholds turn posts into decisions."""

from collections.abc import Iterable, Iterator, Sized
from pathlib import Path
from typing import Self

from whyflag.decision import Decision
from whyflag.errors import InputError
from whyflag.models.encoder import EncoderClassifier
from whyflag.models.folder import DEFAULT, find_model
from whyflag.text.post import Post, refuse_oversized
from whyflag.verdict import ModelJudge

# A stream starts with one post, so that its first decision comes at once, and doubles up to this.
POSTS_PER_CHUNK = 1024
CHARACTERS_PER_CHUNK = 500_000


class Detector:
    """Decides on posts. Safe to share between threads."""

    def __init__(self, model: EncoderClassifier, *, threshold: float | None = None) -> None:
        if threshold is not None and not 0 < threshold <= 1:
            raise InputError(f"the threshold is {threshold}; give a number above 0 and at most 1")
        self.model = model
        self._judge = ModelJudge(model, threshold=threshold)
        self.threshold = self._judge.threshold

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
            yield from self._judge.decide(chunk)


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
