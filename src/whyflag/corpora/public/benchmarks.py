"""Public corpora with their own classes, as the papers that use them train and test on them.

`catalogue` reads some of the same files, but maps them to the three labels of the default model.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby

from whyflag.corpora.examples import (
    HARMLESS,
    HATE,
    OFFENSIVE,
    TOXIC,
    TOXIC_LABEL,
    Example,
    Split,
    Vote,
)
from whyflag.corpora.public.catalogue import CORPORA, read_table, stormfront_rows
from whyflag.corpora.public.location import corpus_folder
from whyflag.text.post import Span

SPLIT_SEED = 0

_HASOC_FILES: dict[int, dict[Split, str]] = {
    2019: {"train": "2019_train", "test": "2019_test"},
    2020: {"train": "2020_en_train_new", "test": "2020_en_test_new"},
    2021: {"train": "2021_train"},
}


# A reader for each number of classes that the corpus comes in, the default first.
Benchmark = dict[int, Callable[[], Iterable[Example]]]


def seeded_splits(keys: Iterable[str], *, test: bool, seed: int = SPLIT_SEED) -> dict[str, Split]:
    """A tenth of the distinct keys for `val`, another for `test` if asked, the rest for `train`."""
    # A hash gives the same order on every platform and version of Python.
    order = sorted(set(keys), key=lambda key: hashlib.sha256(f"{seed}:{key}".encode()).digest())
    tenth = len(order) // 10
    splits: dict[str, Split] = dict.fromkeys(order, "train")
    splits |= dict.fromkeys(order[:tenth], "val")
    if test:
        splits |= dict.fromkeys(order[tenth : 2 * tenth], "test")
    return splits


def _hate_or_normal(corpus: str) -> Iterator[Example]:
    for example in CORPORA[corpus]():
        yield replace(example, votes={HATE if HATE in example.votes else HARMLESS: 1})


def _stormfront() -> Iterator[Example]:
    """Sentences of one forum post stay in one split."""
    votes = {"hate": HATE, "noHate": HARMLESS}
    rows = [row for row in stormfront_rows() if row["label"] in votes]
    posts = [row["file_id"].partition("_")[0] for row in rows]
    splits = seeded_splits(posts, test=True)
    for row, post in zip(rows, posts, strict=True):
        yield Example(row["text"], {votes[row["label"]]: 1}, splits[post])


def _davidson(*, classes: int) -> Iterator[Example]:
    toxic = Vote({TOXIC_LABEL})
    votes = (HATE, OFFENSIVE, HARMLESS) if classes == 3 else (toxic, toxic, HARMLESS)
    rows = list(read_table("davidson2017", "labeled_data.csv"))
    splits = seeded_splits((row["tweet"] for row in rows), test=True)
    for row in rows:
        yield Example(row["tweet"], {votes[int(row["class"])]: 1}, splits[row["tweet"]])


def _hasoc(years: Iterable[int], *, column: str) -> Iterator[Example]:
    for year in years:
        for split, part in _HASOC_FILES[year].items():
            rows = list(read_table("hasoc", f"hasoc_{part}_normalized.csv", "\t"))
            held_out = seeded_splits((row["text"] for row in rows), test=False)
            for row in rows:
                vote = HARMLESS if row["task_1"] == "NOT" else Vote({row[column]})
                place = held_out[row["text"]] if split == "train" else split
                yield Example(row["text"], {vote: 1}, place)


def _hasoc_tasks(*years: int) -> Benchmark:
    return {2: partial(_hasoc, years, column="task_1"), 4: partial(_hasoc, years, column="task_2")}


def _toxic_spans() -> Iterator[Example]:
    """Every post is toxic; the task is to find the characters that make it so."""
    files: dict[Split, str] = {"train": "tsd_train.csv", "val": "tsd_trial.csv"}
    if (corpus_folder("toxic_spans") / "tsd_test.csv").is_file():
        files["test"] = "tsd_test.csv"
    for split, name in files.items():
        for row in read_table("toxic_spans", name):
            rationale = dict.fromkeys(_runs(json.loads(row["spans"])), 1.0)
            yield Example(row["text"], {TOXIC: 1}, split, rationale=rationale or None)


def _runs(offsets: Iterable[int]) -> Iterator[Span]:
    """Character offsets as spans. In a run, an offset and its rank rise together."""
    for _, run in groupby(enumerate(sorted(set(offsets))), lambda pair: pair[1] - pair[0]):
        places = [offset for _, offset in run]
        yield Span(places[0], places[-1] + 1)


BENCHMARKS: dict[str, Benchmark] = {
    **{
        name: {2: partial(_hate_or_normal, name)}
        for name in ("ghc", "dynahate", "measuring_hate_speech")
    },
    "stormfront": {2: _stormfront},
    "davidson2017": {n: partial(_davidson, classes=n) for n in (3, 2)},
    "hasoc": _hasoc_tasks(*_HASOC_FILES),
    **{f"hasoc{year}": _hasoc_tasks(year) for year in _HASOC_FILES},
    "toxic_spans": {1: _toxic_spans},
}
