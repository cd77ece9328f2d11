"""What a study is made of."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from whyflag.corpora.corpus import SPLITS, LabelledPost
from whyflag.corpora.examples import Example

Json = dict[str, Any]
Work = Callable[..., Json]
Item = TypeVar("Item")
InSplit = TypeVar("InSplit", LabelledPost, Example)

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
LARGE_ENCODER = "google-bert/bert-base-uncased"
DECODER = "distilbert/distilgpt2"
QUICK_POSTS = {"train": 600, "val": 150, "test": 100}


@dataclass(frozen=True, kw_only=True)
class Options:
    """What the user chooses for all studies. `quick` runs a few systems on a slice of the data."""

    encoder: str = ENCODER
    large_encoder: str = LARGE_ENCODER
    decoder: str = DECODER
    vectors: str | None = None
    quick: bool = False
    seed: int = 0


@dataclass(frozen=True)
class Workspace:
    """The output folder as a run sees it. `threads` is None where a run may use every core."""

    folder: Path
    threads: int | None = None

    def model(self, run: str) -> Path:
        """Where the run of that name leaves its model, for the runs that need it."""
        return self.folder / "models" / run


@dataclass(frozen=True)
class Run:
    """One piece of work, done as `work(workspace, name, **settings)`.

    `work` is a module's function that returns the results. These and the settings are kept as JSON;
    a setting may be a dataclass. The settings hold all that the results depend on, apart from the
    files in the folders `corpora` and the models of the runs in `needs`. `cost` is a rough count
    of seconds, to order the runs.
    """

    name: str
    work: Work
    settings: Mapping[str, Any] = field(default_factory=dict)
    needs: tuple[str, ...] = ()
    corpora: tuple[str, ...] = ()
    cost: float = 1


def sample(items: Sequence[Item], size: int | None, *, seed: int) -> list[Item]:
    """At most `size` of the items, in their order."""
    if size is None or size >= len(items):
        return list(items)
    return [items[at] for at in sorted(random.Random(seed).sample(range(len(items)), size))]


def quick_slice(posts: Sequence[InSplit], *, quick: bool) -> list[InSplit]:
    """With `quick`, a few posts of each split, which are the same for every run."""
    if not quick:
        return list(posts)
    parts = {split: [post for post in posts if post.split == split] for split in SPLITS}
    return [post for split in SPLITS for post in sample(parts[split], QUICK_POSTS[split], seed=0)]
