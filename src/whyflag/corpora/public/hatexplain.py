"""HateXplain (Mathew et al. 2021): three annotators' labels, targets and rationales a post."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from whyflag.corpora.examples import HARMLESS, HATE, OFFENSIVE, TOXIC, Example, Split, Vote
from whyflag.corpora.public.location import corpus_file
from whyflag.text.post import Span

UNPROTECTED_TARGETS = frozenset({"None", "Other", "Economic"})
# Half a million tokens stand in a few thousand different places.
_shared_span = cache(Span)


class Annotation(NamedTuple):
    label: str  # hatespeech, offensive or normal
    targets: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class HatexplainPost:
    id: str
    split: Split
    tokens: tuple[str, ...]
    annotations: tuple[Annotation, ...]
    masks: tuple[tuple[int, ...], ...]  # a bit a token; none, or one for two or three annotators

    @property
    def text(self) -> str:
        return " ".join(self.tokens)

    @property
    def label(self) -> str:
        """The majority's label."""
        return Counter(annotation.label for annotation in self.annotations).most_common(1)[0][0]

    @property
    def targets(self) -> dict[str, float]:
        """The share of annotators who name each protected group."""
        named = Counter(t for a in self.annotations for t in set(a.targets) - UNPROTECTED_TARGETS)
        return {target.lower(): n / len(self.annotations) for target, n in named.items()}

    @property
    def spans(self) -> list[Span]:
        """Where each token stands in `text`."""
        spans, start = [], 0
        for token in self.tokens:
            spans.append(_shared_span(start, start + len(token)))
            start += len(token) + 1
        return spans


def read_hatexplain() -> Iterator[HatexplainPost]:
    """The posts of the official splits, which leave out those with three different labels."""
    posts = json.loads(corpus_file("hatexplain", "dataset.json").read_bytes())
    splits = json.loads(corpus_file("hatexplain", "post_id_divisions.json").read_bytes())
    for split, ids in splits.items():
        for post in map(posts.get, ids):
            tokens = tuple(post["post_tokens"])
            annotations = (Annotation(a["label"], tuple(a["target"])) for a in post["annotators"])
            # One mask is a bit longer than its post.
            masks = (tuple(mask[: len(tokens)]) for mask in post["rationales"])
            yield HatexplainPost(post["post_id"], split, tokens, tuple(annotations), tuple(masks))


def hatexplain_examples() -> Iterator[Example]:
    for post in read_hatexplain():
        count = len(post.annotations)
        votes = Counter(map(_vote, post.annotations))
        marked = zip(post.spans, map(sum, zip(*post.masks, strict=True)), strict=False)
        yield Example(
            post.text,
            {vote: n / count for vote, n in votes.items()},
            post.split,
            targets=post.targets,
            rationale={span: n / len(post.masks) for span, n in marked if n} or None,
        )


def _vote(annotation: Annotation) -> Vote:
    if annotation.label == "offensive":
        # Its "offensive" often attacks a group, which whyflag calls hate.
        return TOXIC if set(annotation.targets) - UNPROTECTED_TARGETS else OFFENSIVE
    return HATE if annotation.label == "hatespeech" else HARMLESS
