"""How far rules' words agree with annotators', by the words and metric of `whyflag evaluate`."""

import numpy as np

from whyflag.metrics.arrays import Floats
from whyflag.metrics.plausibility import Counts, instance_macro
from whyflag.rules.gold import Gold
from whyflag.rules.index import Mask
from whyflag.studies.evaluation.graphs import words_by_node
from whyflag.studies.evaluation.words import touched, words_of
from whyflag.text.post import Span


class Plausibility:
    """Ties nodes to words once, for all posts with a rationale, so that an edit only counts."""

    def __init__(self, gold: Gold) -> None:
        self._posts = gold.posts
        nodes: list[int] = []
        words: list[int] = []
        post_of: list[int] = []
        is_gold: list[bool] = []
        for place, post in enumerate(gold.posts):
            if not post.rationale:
                continue
            spans, first = words_of(post), int(gold.index.starts[place]) + 1
            by_node = words_by_node(gold.index.graphs[place], post.post.text, spans)
            nodes += [node for node, its in enumerate(by_node, first) for _ in its]
            words += [len(post_of) + word for its in by_node for word in its]
            post_of += [place] * len(spans)
            is_gold += touched(spans, post.rationale).tolist()
        self._nodes, self._words = np.array(nodes, np.intp), np.array(words, np.intp)
        self._post_of, self._is_gold = np.array(post_of, np.intp), np.array(is_gold, np.bool_)
        self._gold = self._per_post(self._is_gold)
        self.is_known = bool(self._gold.any())

    def marked(self, post: int) -> list[Span]:
        """What any annotator marked."""
        return sorted(self._posts[post].rationale or ())

    def token_f1(self, shown: Mask, posts: Mask) -> float | None:
        """Of the `shown` nodes: the mean over the `posts` that have a rationale, if any do."""
        counted = posts & (self._gold > 0)
        if not counted.any():
            return None
        marked = np.zeros(len(self._is_gold), np.bool_)
        marked[self._words[shown[self._nodes]]] = True
        counts = self._per_post(marked & self._is_gold), self._per_post(marked), self._gold
        return float(instance_macro(Counts(*(each[counted] for each in counts))).f1)

    def _per_post(self, words: Mask) -> Floats:
        return np.bincount(self._post_of[words], minlength=len(self._posts)).astype(np.float64)
