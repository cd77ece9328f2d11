"""`whyflag explain`: a score for each word. `whyflag train-sampler`: SOC's language model."""

import json
import logging
import os
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from whyflag.cli import options
from whyflag.errors import InputError
from whyflag.explain.methods import METHODS, method_named

if TYPE_CHECKING:
    from whyflag.corpora.rows import BadRow
    from whyflag.explain.comparison import Explained

log = logging.getLogger(__name__)

_DATA_FILE = re.compile(r".*\.(csv|tsv|txt|json|jsonl|ndjson|parquet|xlsx|xls|ods)(\.gz)?", re.I)
_PAGES, _JSON = (".html", ".htm"), (".json", ".jsonl", ".ndjson")
_TEXT_HELP = "The post; or a file, if it is named like posts.csv or posts.txt; or - for input."
_METHOD_HELP = f"{', '.join(METHODS)}. Give several to compare them. Default: the best cheap one."


def explain(
    given: Annotated[str | None, typer.Argument(metavar="TEXT", help=_TEXT_HELP)] = None,
    method: Annotated[list[str] | None, typer.Option(metavar="M,M", help=_METHOD_HELP)] = None,
    as_json: options.Json = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT", help="A .html or .jsonl file.")
    ] = None,
    text: Annotated[
        str | None, typer.Option(metavar="POST", help="A post, never taken for a file's name.")
    ] = None,
    file: Annotated[
        str | None, typer.Option("--file", metavar="FILE", help="A file, whatever its name.")
    ] = None,
    label: Annotated[
        str | None,
        typer.Option(
            "--label", "--class", metavar="L", help="The class; by default the predicted."
        ),
    ] = None,
    hierarchy: Annotated[
        bool, typer.Option("--hierarchy", help="Grow words into phrases, with soc.")
    ] = False,
    phrase: Annotated[
        list[str] | None, typer.Option(metavar="WORDS", help="Score this phrase too, with soc.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Seeds the sampling.")] = 0,
    samples: Annotated[
        int | None,
        typer.Option(metavar="N", help="lime, shapley: at most 1000. soc: 20. gradients: 50."),
    ] = None,
    all_samples: Annotated[
        bool, typer.Option("--all-samples", help="lime, shapley: score every sample; slower.")
    ] = False,
    window: Annotated[
        int, typer.Option(metavar="N", min=0, help="soc: words redrawn on each side.")
    ] = 20,
    sampler: Annotated[
        str, typer.Option(metavar="FILE", help="soc: a language model from train-sampler.")
    ] = "default",
    rule_words: Annotated[
        str, typer.Option(metavar="W", help="rules: as the rule says, or first, all or named.")
    ] = "rule",
    budget: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="The most characters the model may read for a post."),
    ] = None,
    model: options.Model = "default",
    rules: options.Rules = None,
    threshold: options.Threshold = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
) -> None:
    """Score how much each word speaks for a post's label. A file gives a JSON line for each row.

    Exits 0 if every row was explained, 1 if some rows were not, and 2 if it could not run.
    """
    text, file = _text_or_file(given, text, file)
    names = list(map(method_named, options.listed(method)))
    names += ["soc"] if hierarchy or phrase else []
    output = None if output == Path("-") else output
    is_page = output is not None and output.suffix.lower() in _PAGES
    if output and output.suffix and output.suffix.lower() not in (*_PAGES, *_JSON):
        raise InputError(f"{output}: explanations are written as .html or .jsonl; rename it")
    if output and output.suffix.lower() == ".json" and file is not None:
        raise InputError(f"{output}: a file gives a line of JSON a row; end the name in .jsonl")

    from whyflag.corpora.posts import read_rows
    from whyflag.detector import Detector
    from whyflag.explain.comparison import Comparison
    from whyflag.explain.explainers import default_method, explainer
    from whyflag.explain.explanation import DEFAULT_BUDGET
    from whyflag.explain.masking import MaskingEngine
    from whyflag.explain.page import MOST_POSTS, to_html
    from whyflag.explain.sampled import EFFORT
    from whyflag.report.destination import open_destination
    from whyflag.text.post import Post

    detector = Detector.load(model, rules=rules, threshold=threshold)
    engine = MaskingEngine(detector)
    explainers = [
        explainer(
            name,
            engine,
            seed=seed,
            samples=samples,
            effort=1 if all_samples else EFFORT,
            budget=budget or DEFAULT_BUDGET,
            sampler=sampler,
            window=window,
            rule_words=rule_words,
        )
        for name in dict.fromkeys(names or [default_method(detector)])
    ]
    comparison = Comparison(explainers, label=label, hierarchy=hierarchy, phrases=phrase or ())
    if file is None and not (output or as_json):
        from rich.console import Console

        from whyflag.explain.terminal import print_explained

        (explained,) = comparison.of_posts([Post(text)])
        print_explained(Console(highlight=False), explained, harmless=engine.harmless)
        return

    results: Iterable[Explained | BadRow]
    with open_destination(output, [file or model, model, sampler, *(rules or ())]) as out:
        if file is None:
            results = comparison.of_posts([Post(text)])
        else:
            rows = read_rows(file, text_column=text_column, id_column=id_column)
            if is_page and len(first := list(islice(rows, MOST_POSTS + 1))) > MOST_POSTS:
                raise InputError(
                    f"a page holds at most {MOST_POSTS:,} posts; write .jsonl, or split the file"
                )
            results = comparison.of_rows(first if is_page else rows)
        if is_page:
            results = list(results)
            page = to_html(results, model=detector.name, harmless=engine.harmless)
            out.write(page.encode(errors="replace"))
        failed = _report(results, None if is_page else out)
    if failed:
        log.warning(
            "Rows that could not be explained, each with its error in the output: %d", failed
        )
        raise typer.Exit(1)


def _text_or_file(given: str | None, text: str | None, file: str | None) -> tuple[str, str | None]:
    """A bare argument is read as a file only if it is named like a file of posts."""
    if [given, text, file].count(None) != 2:
        raise InputError("give one thing to explain: a post in quotes, a file, --text or --file")
    if given is None:
        return text or "", file
    if given == "-":
        return "", given
    if _DATA_FILE.fullmatch(given) and os.path.exists(given):  # noqa: PTH110 (Path may raise)
        return "", given
    if _DATA_FILE.fullmatch(given) and len(given.split()) == 1 and "://" not in given:
        raise InputError(f"{given}: there is no such file; to explain this as a post, use --text")
    if os.path.isfile(given):  # noqa: PTH113
        log.warning("Explaining the argument as a post. To read the file of that name, use --file.")
    return given, None


def _report(results: Iterable["Explained | BadRow"], out: BinaryIO | None) -> int:
    """Write a JSON line for each result, if there is a place for it, and count the bad rows."""
    failed = 0
    for result in results:
        record = result.to_dict()
        failed += "error" in record
        if out:
            out.write(json.dumps(record).encode() + b"\n")
            out.flush()
    return failed


def train_sampler(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="Files of posts, or public corpora by name."),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT", help="The file to write: sampler.npz.")
    ],
    text_column: options.TextColumn = None,
    min_count: Annotated[
        int, typer.Option(metavar="N", min=1, help="Never draw a word seen fewer times.")
    ] = 1,
    allow_abuse: Annotated[
        bool, typer.Option("--allow-abuse", help="Also draw slurs and swear words.")
    ] = False,
) -> None:
    """Train the language model that redraws contexts for `explain --method soc --sampler`."""
    from whyflag.explain import sampler_training
    from whyflag.report.destination import open_destination

    with open_destination(output, sources) as out:
        sampler = sampler_training.train_sampler(
            sources, text_column=text_column, least_count=min_count, allow_abuse=allow_abuse
        )
        out.write(sampler.to_bytes())
    log.info("Wrote %s, which knows %s words.", output, f"{len(sampler.words):,}")
