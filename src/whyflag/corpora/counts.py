"""What a labelled corpus holds, split by split."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import NamedTuple

from whyflag.corpora.corpus import SPLITS, LabelledPost, in_split
from whyflag.decision import NORMAL
from whyflag.report.table import format_table


@dataclass(frozen=True)
class Average:
    mean: float
    median: float

    def __str__(self) -> str:
        return f"{self.mean:.2f} ({self.median:g})"


def average(values: Iterable[int]) -> Average | None:
    listed = list(values)
    return Average(fmean(listed), median(listed)) if listed else None


class Counts(NamedTuple):
    """`positive` posts are those not labelled `normal`; `rationales` have marked words.

    Words are what stands between spaces. `marked_words` is by annotator, where that is known.
    """

    posts: int
    positive: int
    rationales: int
    labels: dict[str, int]
    words: Average | None
    positive_words: Average | None
    marked_words: Mapping[str, Average | None]


def count_splits(posts: Sequence[LabelledPost]) -> dict[str, Counts]:
    """Every split has an entry for every label, so that an empty one shows as 0."""
    labels = sorted({post.label for post in posts}, key=lambda label: (label == NORMAL, label))
    counts: dict[str, Counts] = {}
    for split in SPLITS:
        part = in_split(posts, split)
        given = Counter(post.label for post in part)
        marked = average(_marked_words(post) for post in part if post.rationale)
        counts[split] = Counts(
            posts=len(part),
            positive=len(part) - given[NORMAL],
            rationales=sum(bool(post.rationale) for post in part),
            labels={label: given[label] for label in labels},
            words=average(map(_words, part)),
            positive_words=average(_words(post) for post in part if post.label != NORMAL),
            marked_words={"rationale": marked} if marked else {},
        )
    return counts


def _words(each: LabelledPost) -> int:
    return len(each.words or each.post.text.split())


def _marked_words(each: LabelledPost) -> int:
    return sum(len(each.post.text[start:end].split()) for start, end in each.rationale or ())


def format_counts(counts: dict[str, Counts]) -> str:
    parts = list(counts.values())
    numbers = {
        "posts": [part.posts for part in parts],
        "positive": [part.positive for part in parts],
        "with a rationale": [part.rationales for part in parts],
    }
    for label in parts[0].labels:
        numbers[f"labelled {label}"] = [part.labels[label] for part in parts]
    averages = {
        "words: mean (median)": [part.words for part in parts],
        "words if positive": [part.positive_words for part in parts],
    }
    for whose in dict.fromkeys(whose for part in parts for whose in part.marked_words):
        averages[f"marked words, {whose}"] = [part.marked_words.get(whose) for part in parts]
    return format_table(
        [
            ["", *counts],
            *([name, *(f"{number:,}" for number in row)] for name, row in numbers.items()),
            *([name, *(str(each or "-") for each in row)] for name, row in averages.items()),
        ]
    )
