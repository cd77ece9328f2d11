"""Resolves a CORPUS argument, a user's labelled file or a public corpus's name, to its posts."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, get_args

from whyflag.corpora.examples import Example, Split
from whyflag.corpora.labelled import read_labelled
from whyflag.corpora.public.catalogue import CORPORA
from whyflag.corpora.public.hatexplain import HatexplainPost, read_hatexplain
from whyflag.corpora.public.hatexplain_groups import GroupTask
from whyflag.decision import NORMAL
from whyflag.errors import InputError
from whyflag.text.post import Post, Span

SPLITS: tuple[Split, ...] = get_args(Split)
_HATEXPLAIN = "hatexplain"


class SuppliedGraph(NamedTuple):
    """The cell of a `graph` column, not yet read, and where it stands."""

    cell: str
    place: str


class LabelledPost(NamedTuple):
    """A post with one label. The harmless class is `normal`, whatever the corpus calls it."""

    post: Post
    label: str
    split: Split = "train"
    # Each marked span, with the share of annotators who marked it.
    rationale: Mapping[Span, float] | None = None
    graph: SuppliedGraph | None = None


def read_corpus(
    corpus: str | Path,
    *,
    task: GroupTask | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    label_column: str | None = None,
    normal_label: str | None = None,
) -> list[LabelledPost]:
    """The posts of every split. `task` is for HateXplain; the other options are for files."""
    name = str(corpus)
    if task not in (None, GroupTask()) and (name != _HATEXPLAIN or not is_public(name)):
        raise InputError(
            f"{name}: --target, --voting, --purity and --strict are for hatexplain; leave them out"
        )
    if Path(name).is_file():
        return list(_file(name, text_column, id_column, label_column, normal_label))
    _require_public(name, text_column, id_column, label_column, normal_label)
    if name == _HATEXPLAIN:
        return list(label_hatexplain(list(read_hatexplain()), task or GroupTask()))
    examples = enumerate(CORPORA[name](), 1)
    return [_labelled(example, Post(example.text, str(number))) for number, example in examples]


def read_examples(
    corpus: str | Path,
    *,
    text_column: str | None = None,
    label_column: str | None = None,
    normal_label: str | None = None,
) -> list[Example]:
    """As `read_corpus`, but with every annotator's vote, which is what a model trains on."""
    if Path(corpus).is_file():
        rows = read_labelled(
            corpus, text_column=text_column, label_column=label_column, normal_label=normal_label
        )
        return [row.example for row in rows]
    _require_public(str(corpus), text_column, label_column, normal_label)
    return list(CORPORA[str(corpus)]())


def _require_public(name: str, *file_options: str | None) -> None:
    if not is_public(name):
        raise InputError(f"{name!r} is neither a file nor one of the corpora {', '.join(CORPORA)}")
    if any(file_options):
        raise InputError(f"{name}: --normal-label and columns are for files; leave them out")


def is_public(corpus: str | Path) -> bool:
    """Whether the argument names a public corpus. A file of the same name comes first."""
    return str(corpus) in CORPORA and not Path(corpus).is_file()


def in_split(posts: Sequence[LabelledPost], split: str) -> list[LabelledPost]:
    """The posts of `train`, `val`, `test` or `all`."""
    if split not in (*SPLITS, "all"):
        raise InputError(f"{split!r} is no split; use {', '.join(SPLITS)} or all")
    return [post for post in posts if split in (post.split, "all")]


def label_hatexplain(posts: Sequence[HatexplainPost], task: GroupTask) -> Iterator[LabelledPost]:
    """For those who read the corpus once and label it for several tasks."""
    task.check_target(posts)
    for post in filter(task.keeps, posts):
        label = task.label(post)
        rationale = None if label == NORMAL else task.rationale(post)
        yield LabelledPost(Post(post.text, post.id), label, post.split, rationale)


def _file(
    path: str,
    text_column: str | None,
    id_column: str | None,
    label_column: str | None,
    normal_label: str | None,
) -> Iterator[LabelledPost]:
    for example, row in read_labelled(
        path,
        text_column=text_column,
        label_column=label_column,
        id_column=id_column,
        normal_label=normal_label,
    ):
        graph = SuppliedGraph(row.extras["graph"], row.place) if "graph" in row.extras else None
        yield _labelled(example, row.post)._replace(graph=graph)


def _labelled(example: Example, post: Post) -> LabelledPost:
    vote = max(example.votes, key=example.votes.__getitem__)
    # "Not hate" is the harmless class of a corpus that asks only about hate.
    label = NORMAL if NORMAL in vote else next(iter(vote)) if len(vote) == 1 else "toxic"
    return LabelledPost(post, label, example.split, example.rationale)
