"""The posts that the workbench may show. The test split is dropped here, before anything else."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self
from unicodedata import normalize

from whyflag.corpora.corpus import LabelledPost
from whyflag.errors import InputError
from whyflag.rules.gold import Gold, index_posts
from whyflag.rules.index import GraphIndex
from whyflag.syntax.graph import Graph
from whyflag.syntax.inputs import GraphParser, GraphRow, read_graphs
from whyflag.syntax.penman_graphs import format_penman
from whyflag.syntax.words import refuse_wordy
from whyflag.text.post import Post

logger = logging.getLogger(__name__)

HOLD_OUT = 0.2
# Of fewer posts, a fifth would say nothing.
_FEWEST_TO_SPLIT = 50
_KEY_DIGITS = 20


@dataclass(frozen=True)
class Corpus:
    """Training and validation posts. A post's label is empty if it has none."""

    name: str
    posts: list[LabelledPost]
    held_out: bool  # whether the workbench chose the validation posts itself
    graphs: list[Graph] | None = None  # those of a CoNLL-U or PENMAN file

    @classmethod
    def of(cls, name: str, posts: Sequence[LabelledPost], *, hold_out: float = HOLD_OUT) -> Self:
        """Without a validation split, the share `hold_out` of the posts becomes one."""
        kept = [post for post in posts if post.split != "test" and _is_parsable(post)]
        return cls._dealt(name, kept, hold_out)

    @classmethod
    def _dealt(cls, name: str, kept: list[LabelledPost], hold_out: float) -> Self:
        if not kept:
            raise InputError(f"{name} has no training or validation post; give a file with some")
        if not hold_out or len(kept) < _FEWEST_TO_SPLIT or any(p.split == "val" for p in kept):
            return cls(name, kept, False)
        # By the text, so that a post keeps its side when the file grows or is reordered.
        limit = hold_out * 16**_KEY_DIGITS
        dealt = [p._replace(split="val") if int(key_of(p), 16) < limit else p for p in kept]
        return cls(name, dealt, True)

    @classmethod
    def of_graphs(cls, path: Path, *, hold_out: float = HOLD_OUT) -> Self:
        """A CoNLL-U or PENMAN file, which has no labels."""
        graphs = [row.graph for row in read_graphs(path) if isinstance(row, GraphRow)]
        graphs = [graph._replace(text=graph.text or format_penman(graph)) for graph in graphs]
        posts = [LabelledPost(Post(graph.text, graph.id), "") for graph in graphs]
        return replace(cls._dealt(path.name, posts, hold_out), graphs=graphs)

    def index(self, parser: GraphParser, progress: Callable[[int, int], None]) -> Gold:
        if self.graphs is not None:
            return Gold(self.posts, GraphIndex(self.graphs))
        gold = index_posts(self.posts, parser=parser, progress=progress)
        if not gold.posts:
            raise InputError(f"no graph in {self.name} can be read; see the warnings above")
        return gold


def key_of(post: LabelledPost) -> str:
    """What ties a label to a post, wherever the post stands in its file: a hash of its text."""
    # A spreadsheet or another system may change the white space, or how accents are stored.
    text = " ".join(normalize("NFC", post.post.text).split())
    text = text or (post.graph.cell if post.graph else "")
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:_KEY_DIGITS]


def is_abstract(graph: Graph) -> bool:
    """Whether the nodes are tied to no text, as in AMR, so that no parse would give them back."""
    return bool(graph.nodes) and graph.nodes[0].span is None


def as_example(graph: Graph) -> str:
    """A post as a rule's `should_match` holds it."""
    return format_penman(graph) if is_abstract(graph) else graph.text


def _is_parsable(post: LabelledPost) -> bool:
    try:
        refuse_wordy(post.post.text)
    except InputError as error:
        logger.warning(f"left out: post {post.post.id!r}: {error}")
        return False
    return True
