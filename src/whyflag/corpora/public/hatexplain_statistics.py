"""Tables 3.3 to 3.9 of Reichel's thesis: the lengths of HateXplain's posts and rationales."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from whyflag.corpora.corpus import SPLITS
from whyflag.corpora.counts import Average, average
from whyflag.corpora.public.hatexplain import HatexplainPost
from whyflag.corpora.public.hatexplain_groups import ANNOTATORS, ANY, PURITY, VOTING, GroupTask
from whyflag.decision import NORMAL
from whyflag.report.table import format_table

THESIS_TABLES = {
    f"3.{number}": dataset
    for number, dataset in enumerate([(ANY, "all"), *product(("women", "homosexual"), PURITY)], 3)
}


class Row(NamedTuple):
    table: str
    target: str
    purity: str
    voting: str
    split: str
    posts: int
    positive: int
    words: Average | None
    positive_words: Average | None
    marked_words: dict[str, Average | None]


def marked_words(posts: Sequence[HatexplainPost]) -> dict[str, Average | None]:
    """How many words each annotator marks, and all together, in the posts that have masks.

    As in the thesis these are all hateful and offensive posts, whatever the target, and a
    missing third mask counts as no word.
    """
    masks = [post.masks for post in posts if post.masks]
    single = {
        annotator: average(sum(each[at]) if at < len(each) else 0 for each in masks)
        for at, annotator in enumerate(ANNOTATORS)
    }
    return single | {"union": average(sum(map(any, zip(*each, strict=True))) for each in masks)}


def thesis_rows(posts: Sequence[HatexplainPost], *, strict: bool = False) -> Iterator[Row]:
    for (table, (target, purity)), voting, split in product(THESIS_TABLES.items(), VOTING, SPLITS):
        task = GroupTask(target=target, voting=voting, purity=purity, strict=strict)
        kept = [post for post in posts if post.split == split and task.keeps(post)]
        positive = [post for post in kept if task.label(post) != NORMAL]
        words = (average(len(post.tokens) for post in part) for part in (kept, positive))
        yield Row(
            table, target, purity, voting, split, len(kept), len(positive),
            next(words), next(words), marked_words(kept),
        )  # fmt: skip


def format_thesis_rows(rows: Sequence[Row]) -> str:
    header = ["voting", "split", "posts", "positive", "words", "if positive", *ANNOTATORS, "union"]
    parts = ["Words a post, and marked words a hateful or offensive post: mean (median)"]
    for table, (target, purity) in THESIS_TABLES.items():
        lines = [
            [
                *(row.voting, row.split, f"{row.posts:,}", f"{row.positive:,}"),
                *map(str, (row.words, row.positive_words, *row.marked_words.values())),
            ]
            for row in rows
            if row.table == table
        ]
        title = f"Table {table}: target {target}, purity {purity}"
        parts.append(f"{title}\n{format_table([header, *lines], names=2)}")
    return "\n\n".join(parts)
