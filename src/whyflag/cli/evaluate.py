"""`whyflag evaluate`: scores models and rules on a corpus, and their explanations too."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whyflag.cli.options import (
    Corpus,
    CorpusOptions,
    Json,
    Rules,
    Threshold,
    listed,
    takes_corpus_options,
)
from whyflag.cli.rules import ParserName
from whyflag.errors import InputError
from whyflag.explain.methods import METHODS, method_named

if TYPE_CHECKING:
    from whyflag.studies.evaluation import System


def _option(metavar: str, text: str, *names: str, least: int | None = None) -> object:
    return typer.Option(*names, metavar=metavar, help=text, min=least)


Models = Annotated[
    list[str],
    typer.Argument(
        metavar="MODEL...", help="default, a model folder, a Hugging Face name or a rule file."
    ),
]
Split = Annotated[
    str | None, _option("S", "train, val, test or all. By default test, else val, else all.")
]
Outputs = Annotated[
    list[Path] | None,
    _option(
        "OUT", "Also write a .html, .json, .tex or .txt file. Can be repeated.", "--output", "-o"
    ),
]
Format = Annotated[str | None, _option("F", "Print text, json, latex or html.", "--format")]
Methods = Annotated[
    list[str] | None, _option("M,M", f"{', '.join(METHODS)}. Default: the model's best.")
]
Words = Annotated[
    list[str] | None,
    _option("N", "Take the top N words, or the system's own choice: own. Or several: own,5."),
]
RuleWords = Annotated[
    list[str] | None,
    _option("W", "A rule's words: rule (as it says), first, all or named. Or several."),
]
Match = Annotated[
    list[str] | None,
    _option("A=B", "Count the model's class A as the corpus's B. Can be repeated."),
]
Convention = Annotated[str, _option("C", "equal (every system alike) or published.")]
Explain = Annotated[bool, typer.Option(help="Whether to score explanations, or only labels.")]
Aopc = Annotated[bool, typer.Option(help="Whether to take AOPC, for ten more passes a post.")]
Annotators = Annotated[
    bool, typer.Option("--annotators", help="HateXplain: score each annotator against the union.")
]


@takes_corpus_options
def evaluate(
    models: Models,
    corpus: Corpus,
    split: Split = None,
    as_json: Json = False,
    form: Format = None,
    outputs: Outputs = None,
    eraser: Annotated[Path | None, _option("DIR", "Write gold and predictions for ERASER.")] = None,
    rules: Rules = None,
    threshold: Threshold = None,
    match: Match = None,
    explain: Explain = True,
    method: Methods = None,
    samples: Annotated[int | None, _option("N", "The explainer's samples.", least=1)] = None,
    words: Words = None,
    rule_words: RuleWords = None,
    convention: Convention = "equal",
    aopc: Aopc = True,
    annotators: Annotators = False,
    most_explained: Annotated[
        int, _option("N", "Of more harmful posts, a sample.", least=1)
    ] = 2000,
    resamples: Annotated[int, _option("N", "For the intervals; 0 for none.", least=0)] = 1000,
    seed: Annotated[int, _option("N", "For explainers, samples and intervals.", least=0)] = 0,
    parser: ParserName = "default",
    *,
    reading: CorpusOptions,
) -> None:
    """Score labels and explanations on a labelled corpus, several systems side by side."""
    from whyflag.corpora.corpus import is_public
    from whyflag.report.destination import open_destination
    from whyflag.studies import evaluation
    from whyflag.studies.evaluation import as_eraser, formats
    from whyflag.studies.evaluation.annotators import annotator_agreement

    if as_json and form not in (None, "json"):
        raise InputError(f"--json and --format {form} disagree; give one of them")
    printed = formats.writer_named(form or ("json" if as_json else "text"))
    writers = {path: formats.writer_for(path, form) for path in outputs or ()}
    if eraser:
        as_eraser.check_folder(eraser)
    if not explain and (eraser or method or words or rule_words):
        raise InputError(
            "--eraser, --method and the choice of words need explanations; drop --no-explain"
        )
    if annotators and not (corpus == "hatexplain" and is_public(corpus)):
        raise InputError(f"{corpus}: --annotators is for hatexplain; leave it out")
    settings = evaluation.Settings(
        convention=convention,
        explain=explain,
        aopc=aopc,
        most_explained=most_explained,
        resamples=resamples,
        seed=seed,
        parser=parser,
    )
    shared = evaluation.System(
        rules=rules or (),
        threshold=threshold,
        match=dict(map(_pair, match or ())),
        options={} if samples is None else {"samples": samples},
    )
    methods = list(map(method_named, listed(method)))
    systems = _systems(shared, models, methods, listed(words), listed(rule_words))

    posts, name = reading.posts(corpus, one_class=True), _corpus_name(corpus, reading)
    inputs = [corpus, *models, *(rules or ())]
    with ExitStack() as stack:
        # Opened first, so that a name that cannot be written costs no wait.
        files = [stack.enter_context(open_destination(path, inputs)) for path in writers]
        found = evaluation.evaluate(systems, posts, split=split, settings=settings, corpus=name)
        if annotators:
            found.annotators = annotator_agreement(reading.task, found.cases.split, settings)
        for file, write in zip(files, writers.values(), strict=True):
            file.write(write(found).encode(errors="replace"))
    sys.stdout.write(printed(found))
    if eraser:
        as_eraser.write_eraser(found, eraser)


def _corpus_name(corpus: str, reading: CorpusOptions) -> str:
    """With the options that change the task, so that a report says what it scored."""
    changed = [
        name if value is True else f"{name} {value}"
        for name in ("target", "voting", "purity", "strict", "classes", "rationale")
        if (value := getattr(reading, name)) != getattr(CorpusOptions(), name)
    ]
    return f"{corpus} ({', '.join(changed)})" if changed else corpus


def _pair(given: str) -> tuple[str, str]:
    ours, _, theirs = given.partition("=")
    if not ours.strip() or not theirs.strip():
        raise InputError(f"--match is {given!r}; give two classes, as in offensive=hate")
    return ours.strip(), theirs.strip()


def _systems(
    shared: "System",
    models: Sequence[str],
    methods: Sequence[str],
    words: Sequence[str],
    rule_words: Sequence[str],
) -> "list[System]":
    """Each model with each way to explain it. Beside a model, rule files show their matches."""
    from whyflag.detector import is_rule_file

    counts = [int(each) if each.isdecimal() else each for each in words]
    by_count = [replace(shared, words=count) for count in counts] or [shared]
    by_match = [replace(shared, rule_words=which) for which in rule_words] or [shared]
    only_rules = all(map(is_rule_file, models))
    systems = []
    for model in dict.fromkeys(models):
        if is_rule_file(model) and not only_rules:
            alone = (replace(each, rules=(), threshold=None, match={}) for each in by_match)
            systems += [replace(each, model=model, method="rules") for each in alone]
            continue
        default = ["rules" if only_rules else None]
        for method in methods or default:
            ways = by_match if method == "rules" else by_count
            systems += [replace(each, model=model, method=method) for each in ways]
    if rule_words and all(each.method != "rules" for each in systems):
        raise InputError("--rule-words is for a rule file, or for --method rules; leave it out")
    return systems
