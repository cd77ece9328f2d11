"""Resolves a CORPUS argument, a user's labelled file or a public corpus's name, to its posts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, get_args

from whyflag.corpora.examples import TOXIC_LABEL, Example, Split, Vote
from whyflag.corpora.labelled import SPLIT_NAMES, name_classes, read_labelled
from whyflag.corpora.public.benchmarks import BENCHMARKS
from whyflag.corpora.public.catalogue import CORPORA
from whyflag.corpora.public.hatexplain import HatexplainPost, read_hatexplain
from whyflag.corpora.public.hatexplain_groups import GroupTask
from whyflag.corpora.rows import Row
from whyflag.decision import NORMAL
from whyflag.errors import InputError
from whyflag.text.post import Post, Span

SPLITS: tuple[Split, ...] = get_args(Split)
NAMES = tuple(dict.fromkeys([*CORPORA, *BENCHMARKS]))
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
    # Each group, with the share of annotators who named it.
    targets: Mapping[str, float] | None = None
    # The corpus's own tokens, where its rationales were marked on them.
    words: Sequence[Span] | None = None


def read_corpus(
    corpus: str | Path,
    *,
    task: GroupTask | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    label_column: str | None = None,
    normal_label: str | None = None,
    unlabelled: bool = False,
    one_class: bool = False,
) -> list[LabelledPost]:
    """The posts of every split. `task` is for public corpora; the other options are for files.

    With `unlabelled`, a file's posts that have no label are kept, with the label "".
    With `one_class`, it need not hold both harmful and harmless posts: nothing is learned from it.
    """
    name, task = str(corpus), task or GroupTask()
    _check_options(name, task, normal_label, text_column, id_column, label_column)
    if Path(name).is_file():
        rows = read_labelled(
            name,
            text_column=text_column,
            label_column=label_column,
            id_column=id_column,
            normal_label=normal_label,
            unlabelled=unlabelled,
            one_class=one_class,
        )
        return [_of_row(*row) for row in rows]
    if not is_public(name):
        return list(_eraser_folder(name, normal_label))
    if name == _HATEXPLAIN:
        return list(label_hatexplain(list(read_hatexplain()), task))
    examples = enumerate(_public(name, task), 1)
    return [_labelled(example, Post(example.text, str(number))) for number, example in examples]


def read_examples(
    corpus: str | Path,
    *,
    task: GroupTask | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    normal_label: str | None = None,
) -> list[Example]:
    """As `read_corpus`, but with every annotator's vote, which is what a model trains on."""
    name, task = str(corpus), task or GroupTask()
    _check_options(name, task, normal_label, text_column, label_column)
    if Path(name).is_file():
        rows = read_labelled(
            corpus, text_column=text_column, label_column=label_column, normal_label=normal_label
        )
        return [row.example for row in rows]
    if not is_public(name):
        return [
            Example(each.post.text, {Vote({each.label}): 1}, each.split, rationale=each.rationale)
            for each in _eraser_folder(name, normal_label)
        ]
    if name == _HATEXPLAIN:
        posts = list(read_hatexplain())
        voted = zip(filter(task.keeps, posts), label_hatexplain(posts, task), strict=True)
        return [
            Example(post.text, task.votes(post), post.split, each.targets, each.rationale)
            for post, each in voted
        ]
    return list(_public(name, task))


def is_public(corpus: str | Path) -> bool:
    """Whether the argument names a public corpus. A file of the same name comes first."""
    return str(corpus) in NAMES and not Path(corpus).is_file()


def _check_options(
    name: str, task: GroupTask, normal_label: str | None, *columns: str | None
) -> None:
    """An option that would be ignored is an error."""
    public = is_public(name)
    if not public and not Path(name).is_file() and not _is_eraser_folder(name):
        raise InputError(
            f"{name!r} is neither a file nor one of the corpora {', '.join(NAMES)}, "
            "nor a folder in ERASER's layout"
        )
    if (any(columns) and not Path(name).is_file()) or (normal_label and public):
        raise InputError(f"{name}: --normal-label and columns are for files; leave them out")
    if task != GroupTask(classes=task.classes) and not (public and name == _HATEXPLAIN):
        raise InputError(
            f"{name}: --target, --voting, --purity, --strict and --rationale are for hatexplain; "
            "leave them out"
        )
    choices = sorted((2, 3) if name == _HATEXPLAIN else BENCHMARKS.get(name, ())) if public else []
    if task.classes not in (None, *choices):
        fix = f"choose {' or '.join(map(str, choices))}" if choices[1:] else "leave it out"
        raise InputError(f"{name} cannot be read with --classes {task.classes}; {fix}")


def _public(name: str, task: GroupTask) -> Iterable[Example]:
    if name not in BENCHMARKS:
        return CORPORA[name]()
    readers = BENCHMARKS[name]
    return readers[task.classes or next(iter(readers))]()


def split_named(name: str) -> str:
    """`train`, `val`, `test` or `all`, by any name that a file's split column may have for it."""
    split = {**SPLIT_NAMES, "all": "all"}.get(name.lower())
    if not (name and split):
        raise InputError(f"{name!r} is no split; use {', '.join(SPLITS)} or all")
    return split


def in_split(posts: Sequence[LabelledPost], split: str) -> list[LabelledPost]:
    """The posts of `train`, `val`, `test` or `all`."""
    split = split_named(split)
    return [post for post in posts if split in (post.split, "all")]


def label_hatexplain(posts: Sequence[HatexplainPost], task: GroupTask) -> Iterator[LabelledPost]:
    """For those who read the corpus once and label it for several tasks."""
    task.check_target(posts)
    for post in filter(task.keeps, posts):
        label = task.label(post)
        rationale = None if label == NORMAL else task.rationale(post)
        yield LabelledPost(
            Post(post.text, post.id), label, post.split, rationale, None, post.targets, post.spans
        )


def _of_row(example: Example, row: Row) -> LabelledPost:
    graph = SuppliedGraph(row.extras["graph"], row.place) if "graph" in row.extras else None
    return _labelled(example, row.post)._replace(graph=graph)


def _is_eraser_folder(name: str) -> bool:
    from whyflag.corpora.eraser import is_eraser_folder  # It loads pydantic, which is slow.

    return is_eraser_folder(name)


def _eraser_folder(folder: str, normal_label: str | None) -> Iterator[LabelledPost]:
    from whyflag.corpora.eraser import eraser_posts

    posts = list(eraser_posts(folder))
    # A folder made for scoring rationales often holds no harmless post.
    given = [each.label for each in posts]
    labels = name_classes(folder, given, normal_label=normal_label, partial=True)
    for each, label in zip(posts, labels, strict=True):
        post = Post(each.text, each.id)
        yield LabelledPost(post, label, each.split, each.rationale, words=each.words)


def _labelled(example: Example, post: Post) -> LabelledPost:
    vote = max(example.votes, key=example.votes.__getitem__)
    # "Not hate" is the harmless class of a corpus that asks only about hate.
    label = NORMAL if NORMAL in vote else next(iter(vote)) if len(vote) == 1 else TOXIC_LABEL
    return LabelledPost(post, label, example.split, example.rationale, targets=example.targets)
