"""The posts that systems are judged on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from whyflag.corpora.corpus import LabelledPost, in_split
from whyflag.decision import NORMAL
from whyflag.errors import InputError
from whyflag.metrics.arrays import Bools
from whyflag.studies.evaluation.words import touched, words_of
from whyflag.text.post import Span

MOST_COMMUNITIES = 10


def default_split(posts: Sequence[LabelledPost]) -> str:
    """The most held-out split that there is; all posts, where the corpus names no split."""
    present = {post.split for post in posts}
    return next((split for split in ("test", "val") if split in present), "all")


class Cases:
    """One split of a corpus. A post is known by its place in it."""

    def __init__(self, corpus: Sequence[LabelledPost], split: str, *, seed: int = 0) -> None:
        self.corpus, self.split = corpus, split
        self.posts = in_split(corpus, split)
        if not self.posts:
            raise InputError(
                f"the corpus has no {split} posts; leave out --split, or add a split column"
            )
        self.texts = [each.post.text for each in self.posts]
        self.labels = {post.label for post in corpus}
        self._lots = np.random.default_rng(seed).permutation(len(self.posts))
        self._words: dict[int, Sequence[Span]] = {}

    def words(self, at: int) -> Sequence[Span]:
        if at not in self._words:
            self._words[at] = words_of(self.posts[at])
        return self._words[at]

    def rationale(self, at: int) -> Bools:
        """Every word that some annotator marked."""
        return touched(self.words(at), self.posts[at].rationale or ())

    def sample(self, places: Iterable[int], most: int) -> list[int]:
        """Some of these posts, in order. All systems draw by the same lots."""
        return sorted(sorted(places, key=lambda at: self._lots[at])[:most])

    @cached_property
    def communities(self) -> dict[str, Bools]:
        """For the corpus's commonest groups, the posts in which most annotators see them."""
        counts = Counter(group for post in self.corpus for group in _groups(post))
        # Where the group is the class, no harmless post can be about it.
        if {label.casefold() for label in self.labels - {NORMAL}} <= counts.keys():
            return {}
        return {
            group: np.array([group in _groups(post) for post in self.posts])
            for group, _ in counts.most_common(MOST_COMMUNITIES)
        }


def _groups(post: LabelledPost) -> list[str]:
    return [group for group, share in (post.targets or {}).items() if share > 0.5]
