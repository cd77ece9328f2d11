"""What a labelled corpus holds, split by split."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from whyflag.corpora.corpus import SPLITS, LabelledPost, in_split
from whyflag.decision import NORMAL
from whyflag.report.table import format_table


class Counts(NamedTuple):
    """`positive` posts are those not labelled `normal`; `rationales` have marked words."""

    posts: int
    positive: int
    rationales: int
    labels: dict[str, int]


def count_splits(posts: Sequence[LabelledPost]) -> dict[str, Counts]:
    """Every split has an entry for every label, so that an empty one shows as 0."""
    labels = sorted({post.label for post in posts}, key=lambda label: (label == NORMAL, label))
    counts: dict[str, Counts] = {}
    for split in SPLITS:
        part = in_split(posts, split)
        given = Counter(post.label for post in part)
        counts[split] = Counts(
            posts=len(part),
            positive=len(part) - given[NORMAL],
            rationales=sum(bool(post.rationale) for post in part),
            labels={label: given[label] for label in labels},
        )
    return counts


def format_counts(counts: dict[str, Counts]) -> str:
    parts = list(counts.values())
    rows = {
        "posts": [part.posts for part in parts],
        "positive": [part.positive for part in parts],
        "with a rationale": [part.rationales for part in parts],
    }
    for label in parts[0].labels:
        rows[f"labelled {label}"] = [part.labels[label] for part in parts]
    figures = ([name, *(f"{number:,}" for number in row)] for name, row in rows.items())
    return format_table([["", *counts], *figures])
