"""The options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from whyflag.corpora.corpus import LabelledPost
    from whyflag.corpora.examples import Example
    from whyflag.corpora.public.hatexplain_groups import GroupTask

Model = Annotated[str, typer.Option(metavar="M", help="A model's name or folder, or a rule file.")]
Rules = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="A rule file that overrules the model. Can be repeated."),
]
ShippedRules = Annotated[
    bool, typer.Option(help="Whether the default model cites whyflag's own rules.")
]
Threshold = Annotated[
    float | None, typer.Option(metavar="T", help="Flag posts from this probability up.")
]

TextColumn = Annotated[
    str | None, typer.Option(metavar="C", help="The column of posts, if it is not obvious.")
]
IdColumn = Annotated[
    str | None, typer.Option(metavar="C", help="The column of ids, if it is not obvious.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_CORPUS_HELP = "A labelled file, an ERASER folder, or a public corpus such as hatexplain."
Corpus = Annotated[str, typer.Argument(metavar="CORPUS", help=_CORPUS_HELP)]
Target = Annotated[
    str | None, typer.Option(metavar="GROUP", help="HateXplain: posts about this group, or not.")
]
Voting = Annotated[
    str,
    typer.Option(metavar="V", help="HateXplain: a majority must name the group, or a minority."),
]
Purity = Annotated[
    str, typer.Option(metavar="P", help="HateXplain: the posts to keep: all, one_majority or pure.")
]
Strict = Annotated[
    bool, typer.Option("--strict", help="HateXplain: a normal post about the group is negative.")
]
LabelColumn = Annotated[str | None, typer.Option(metavar="C", help="The column of true labels.")]
NormalLabel = Annotated[str | None, typer.Option(metavar="L", help="The label of harmless posts.")]
Classes = Annotated[
    int | None,
    typer.Option(metavar="N", help="HateXplain and Davidson: 3 or 2. HASOC: 2, or 4 fine ones."),
]
Rationale = Annotated[
    str,
    typer.Option(
        metavar="R", help="HateXplain: whose marks: shares, union, majority or annotator1, 2, 3."
    ),
]


def listed(given: list[str] | None) -> list[str]:
    """The values of an option that may be repeated, or hold several between commas."""
    return list(dict.fromkeys(each.strip() for group in given or () for each in group.split(",")))


@dataclass(frozen=True, kw_only=True)
class CorpusOptions:
    """How a CORPUS is to be read. A command gets these through `takes_corpus_options`."""

    target: Target = None
    voting: Voting = "majority"
    purity: Purity = "all"
    strict: Strict = False
    classes: Classes = None
    rationale: Rationale = "shares"
    text_column: TextColumn = None
    id_column: IdColumn = None
    label_column: LabelColumn = None
    normal_label: NormalLabel = None

    @property
    def task(self) -> "GroupTask":
        from whyflag.corpora.public.hatexplain_groups import GroupTask

        return GroupTask(
            target=self.target,
            voting=self.voting.lower(),
            purity=self.purity.lower().replace("-", "_"),
            strict=self.strict,
            classes=self.classes,
            marks=self.rationale,
        )

    def posts(
        self, corpus: str, *, unlabelled: bool = False, one_class: bool = False
    ) -> "list[LabelledPost]":
        from whyflag.corpora.corpus import read_corpus

        return read_corpus(
            corpus,
            task=self.task,
            id_column=self.id_column,
            unlabelled=unlabelled,
            one_class=one_class,
            **self._columns(),
        )

    def examples(self, corpus: str) -> "list[Example]":
        from whyflag.corpora.corpus import read_examples

        return read_examples(corpus, task=self.task, **self._columns())

    def _columns(self) -> dict[str, str | None]:
        names = ("text_column", "label_column", "normal_label")
        return {name: getattr(self, name) for name in names}


def takes_corpus_options(command: Callable[..., None]) -> Callable[..., None]:
    """Offer each field of the command's parameter `reading: CorpusOptions` as an option."""
    shared = inspect.signature(CorpusOptions).parameters
    own = [
        each for each in inspect.signature(command).parameters.values() if each.name != "reading"
    ]
    parameters = [*own, *shared.values()]

    @wraps(command)
    def gathered(**given: Any) -> None:
        reading = CorpusOptions(**{name: given.pop(name) for name in shared})
        command(**given, reading=reading)

    # Typer reads the options from these two.
    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {each.name: each.annotation for each in parameters}
    return gathered
