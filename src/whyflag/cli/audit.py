"""`whyflag audit` and `whyflag terms`."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whyflag.cli.options import CorpusOptions, Json, Rules, Threshold, takes_corpus_options
from whyflag.errors import InputError
from whyflag.report.controls import show_controls

if TYPE_CHECKING:
    from whyflag.corpora.corpus import LabelledPost
    from whyflag.studies.audit.audit import Breach

# Errors exit with 2.
BOUND_EXCEEDED = 1
_BREACHES_SHOWN = 10
# POTATO's rule files end in .json or .tsv, so those may be models.
_ONLY_POSTS = (".csv", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".gz")
_LIST_HELP = "gab, stormfront, dixon, a file, or terms between commas."


@takes_corpus_options
def audit(
    model: Annotated[
        str,
        typer.Argument(metavar="MODEL", help="default, a folder, a rule file or a hub model."),
    ],
    other: Annotated[
        str | None, typer.Argument(metavar="[OTHER]", help="A second model, to compare.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="REPORT.html", help="Write a page of plots, or a .json."
        ),
    ] = None,
    as_json: Json = False,
    fail_above: Annotated[
        str | None,
        typer.Option(
            metavar="RATE", help="Exit with 1 if any term's false alarms exceed this: 0.05 or 5%."
        ),
    ] = None,
    terms: Annotated[str | None, typer.Option(metavar="LIST", help=_LIST_HELP)] = None,
    data: Annotated[
        str | None, typer.Option(metavar="CORPUS", help="Labelled posts to audit on as well.")
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(
            metavar="S", help="Of --data: train, val, test or all. By default test, if any."
        ),
    ] = None,
    functional: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Functional tests in HateCheck's layout, or hatecheck."),
    ] = None,
    rules: Rules = None,
    threshold: Threshold = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="For SOC and the intervals.")] = 0,
    *,
    reading: CorpusOptions,
) -> None:
    """Measure how a model treats identity groups. It needs no data.

    --rules and --threshold apply to MODEL, and not to OTHER.
    """
    from whyflag.detector import Detector
    from whyflag.models.folder import short_name
    from whyflag.report.destination import open_destination
    from whyflag.studies.audit import audit as study
    from whyflag.studies.audit.functional import read_cases
    from whyflag.studies.audit.page import audit_page
    from whyflag.studies.audit.summary import summary_text
    from whyflag.studies.audit.term_lists import read_term_list

    bound = None if fail_above is None else _rate(fail_above)
    if output and output.suffix.lower() not in (".html", ".htm", ".json", ""):
        raise InputError(f"{output}: the report is a web page or JSON; end it in .html or .json")
    if other and _holds_posts(other):
        raise InputError(f"{other} is no model to compare; to audit on it, write --data {other}")
    if data is None and (split or reading != CorpusOptions()):
        raise InputError("--split and the options for reading a corpus need --data; add it")
    listed = None if terms is None else read_term_list(terms)
    posts = None if data is None else _posts(data, split, reading)
    cases = read_cases(functional) if functional else None
    name = " + ".join(map(short_name, [model, *(rules or ())]))
    detectors = {name: Detector.load(model, rules=rules, threshold=threshold)}
    if other is not None:
        second = short_name(other)
        detectors[f"{second} (second)" if second == name else second] = Detector.load(other)

    inputs = [each for each in (model, other, terms, data, functional, *(rules or ())) if each]
    # Opened first, so that a bad path is found before the work is done.
    with open_destination(output, inputs) if output else nullcontext() as file:
        result = study.audit(detectors, terms=listed, posts=posts, cases=cases, seed=seed)
        found = [] if bound is None else study.breaches(result, bound)
        if bound is not None:
            result["check"] = {"bound": bound, "breaches": [breach._asdict() for breach in found]}
        figures = json.dumps(result, allow_nan=False)
        if file and output:
            report = figures + "\n" if output.suffix.lower() == ".json" else audit_page(result)
            file.write(report.encode(errors="replace"))
    print(figures if as_json else summary_text(result))
    if bound is not None:
        _end_check(found, bound)


@takes_corpus_options
def terms(
    term_list: Annotated[str | None, typer.Argument(metavar="[LIST]", help=_LIST_HELP)] = None,
    propose: Annotated[
        str | None, typer.Option(metavar="CORPUS", help="Propose terms from labelled posts.")
    ] = None,
    count: Annotated[int, typer.Option(min=1, metavar="N", help="How many to propose.")] = 50,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the list here.")
    ] = None,
    *,
    reading: CorpusOptions,
) -> None:
    """Show a list of identity terms, or propose one, to edit and give to `train --terms`."""
    from whyflag.report.destination import open_destination
    from whyflag.studies.audit.proposals import proposal_text
    from whyflag.studies.audit.term_lists import SHIPPED, list_text, load_terms, propose_terms

    if term_list is not None and propose is not None:
        raise InputError("give either a list to show or --propose, not both")
    if propose is None and reading != CorpusOptions():
        raise InputError("the options for reading a corpus need --propose; add it")
    if propose is not None:
        text = proposal_text(propose_terms(reading.examples(propose), count=count))
    elif term_list is not None:
        text = list_text(term_list)
    else:
        sizes = ", ".join(f"{name} ({len(load_terms(name))} terms)" for name in SHIPPED)
        text = f"# The lists that ship: {sizes}.\n# Name one to see it, or use --propose CORPUS.\n"
    with open_destination(output, [each for each in (term_list, propose) if each]) as stream:
        stream.write(show_controls(text).encode())


def _holds_posts(name: str) -> bool:
    from whyflag.corpora.corpus import is_public

    return not Path(name).is_dir() and (is_public(name) or Path(name).suffix.lower() in _ONLY_POSTS)


def _rate(given: str) -> float:
    number = given.strip().removesuffix("%").replace(",", ".")
    try:
        rate = float(number) / (100 if "%" in given else 1)
    except ValueError:
        rate = -1
    if not 0 <= rate <= 1:
        raise InputError(f"--fail-above is {given!r}; give a share from 0 to 1, as 0.05 or 5%")
    return rate


def _posts(corpus: str, split: str | None, reading: CorpusOptions) -> "list[LabelledPost]":
    from whyflag.corpora.corpus import in_split

    posts = reading.posts(corpus, one_class=True)
    chosen = in_split(posts, split) if split else in_split(posts, "test") or posts
    if not chosen:
        raise InputError(f"{corpus} has no posts in the split {split}; try --split all")
    return chosen


def _end_check(breaches: "list[Breach]", bound: float) -> None:
    from whyflag.report.page import percent

    outcome = f"Failed: {len(breaches)} over" if breaches else "Passed: no term is over"
    lines = [f"{outcome} the bound of {100 * bound:g} % false alarms."]
    for model, source, term, rate in breaches[:_BREACHES_SHOWN]:
        lines.append(f"  {model}: {term}, {percent(rate)} in the {source}")
    sys.stdout.flush()
    print(show_controls("\n".join(lines)), file=sys.stderr)
    if breaches:
        raise typer.Exit(BOUND_EXCEEDED)
