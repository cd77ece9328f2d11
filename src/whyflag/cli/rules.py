"""`whyflag rules`: match, test, trace, compare, show and convert rule files."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from whyflag.cli.options import IdColumn, Json, TextColumn
from whyflag.errors import InputError
from whyflag.report.controls import show_controls

if TYPE_CHECKING:
    from whyflag.corpora.rows import BadRow
    from whyflag.rules import RuleSet
    from whyflag.syntax.inputs import GraphParser, GraphRow

app = typer.Typer(help="Write, test and run readable rules.", no_args_is_help=True)

Rules = Annotated[Path, typer.Argument(metavar="RULES", help="TOML, or POTATO's JSON or TSV.")]
_FILE_HELP = "Posts as for scan, or graphs: .conllu, .amr, .penman or a table with a graph column."
File = Annotated[str, typer.Argument(metavar="FILE", help=_FILE_HELP)]
Case = Annotated[bool, typer.Option("--case-sensitive", help="Tell capitals from small letters.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace rule files that exist.")]
_PARSER_HELP = "What parses text: a parser's folder, stanza, stanza:LANGUAGE or amr:FOLDER."
ParserName = Annotated[str, typer.Option(metavar="P", help=_PARSER_HELP)]


@app.command()
def match(
    rules: Rules,
    file: File,
    case_sensitive: Case = False,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    parser: ParserName = "default",
) -> None:
    """Print a JSON line for each post with the rules that fire. Exits 1 if a row failed."""
    from whyflag.rules.matcher import match_each
    from whyflag.syntax.inputs import GraphRow, in_chunks

    rule_set = load(rules, case_sensitive)
    parses = parser_for({rules: rule_set}, parser)
    failed = 0
    for chunk in in_chunks(_read(file, text_column, id_column, parses)):
        results = iter(match_each(rule_set, [r.graph for r in chunk if isinstance(r, GraphRow)]))
        for row in chunk:
            record: dict[str, Any]
            if not isinstance(row, GraphRow):
                record = row.to_dict()
            elif isinstance(firings := next(results), list):
                record = {"id": row.graph.id, "matches": [each.to_dict() for each in firings]}
            else:
                record = {"id": row.graph.id, "error": str(firings)}
            failed += "error" in record
            print(json.dumps(record))
    if failed:
        say(
            f"Rows that could not be matched: {failed}. Each has its error in the output.",
            aside=True,
        )
        raise typer.Exit(1)


@app.command()
def test(rules: Rules, case_sensitive: Case = False, parser: ParserName = "default") -> None:
    """Run each rule on its examples. Exits 1 if one fails."""
    from whyflag.rules.display import format_examples
    from whyflag.rules.examples import run_examples
    from whyflag.syntax.inputs import graphs_of_texts

    rule_set = load(rules, case_sensitive)
    parses = parser_for({rules: rule_set}, parser)
    results = run_examples(rule_set, partial(graphs_of_texts, parser=parses))
    say(format_examples(rule_set, results))
    raise typer.Exit(0 if all(result.passed for result in results) else 1)


@app.command()
def why(
    rules: Rules,
    text: Annotated[str | None, typer.Argument(help="A post, or a graph in PENMAN.")] = None,
    rule: Annotated[str | None, typer.Option(metavar="NAME", help="Only this rule.")] = None,
    file: Annotated[str | None, typer.Option("--file", metavar="FILE", help=_FILE_HELP)] = None,
    post_id: Annotated[str | None, typer.Option("--id", help="The post in --file.")] = None,
    case_sensitive: Case = False,
    as_json: Json = False,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    parser: ParserName = "default",
) -> None:
    """Say for one post which part of each rule failed, or which exception held."""
    from whyflag.rules import GraphIndex, match_rules
    from whyflag.rules.display import format_trace
    from whyflag.rules.trace import trace_rule
    from whyflag.syntax.inputs import graphs_of_texts

    rule_set = load(rules, case_sensitive)
    chosen = range(len(rule_set.rules)) if rule is None else [rule_set.place(rule)]
    parses = parser_for({rules: rule_set}, parser)
    if text is not None and file is None and post_id is None:
        graphs = graphs_of_texts([text], parser=parses)
    elif text is None and file is not None and post_id is not None:
        rows = _good(_read(file, text_column, id_column, parses))
        if not (found := next((row for row in rows if row.graph.id == post_id), None)):
            raise InputError(f"{file} has no post with the id {post_id!r}; `rules match` lists ids")
        graphs = [found.graph]
    else:
        raise InputError("give either the post's text, or --file and --id")
    index = GraphIndex(graphs)
    matches = match_rules(rule_set, index)
    label, lifted = matches.labels()[0], matches.lifted(0)
    traces = [
        replace(
            trace_rule(rule_set.rules[place], index, case_sensitive=rule_set.case_sensitive),
            cleared_by=lifted.get(place, ()),
        )
        for place in chosen
    ]
    if as_json:
        print(json.dumps({"label": label, "rules": [trace.to_dict() for trace in traces]}))
    else:
        say("\n".join([*map(format_trace, traces), f"The rule set's label: {label}"]))


@app.command()
def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The rule file as it was.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The rule file as it is now.")],
    file: File,
    case_sensitive: Case = False,
    as_json: Json = False,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    parser: ParserName = "default",
) -> None:
    """List the posts gained, lost and relabelled between two versions of a rule file."""
    from whyflag.rules import GraphIndex, match_rules
    from whyflag.rules.diff import diff_matches
    from whyflag.rules.display import format_change
    from whyflag.syntax.inputs import in_chunks

    before, after = load(old, case_sensitive), load(new, case_sensitive)
    parses = parser_for({old: before, new: after}, parser, cached=True)
    kinds = Counter({"gained": 0, "lost": 0, "relabelled": 0})
    posts = 0
    for chunk in in_chunks(_good(_read(file, text_column, id_column, parses))):
        index = GraphIndex(row.graph for row in chunk)
        posts += len(index)
        for change in diff_matches(match_rules(before, index), match_rules(after, index)):
            kinds[change.kind] += 1
            say(json.dumps(change.to_dict()) if as_json else format_change(change))
    say(
        f"Posts: {posts:,}; " + ", ".join(f"{n:,} {kind}" for kind, n in kinds.items()),
        aside=as_json,
    )


@app.command()
def show(rules: Rules) -> None:
    """Print each rule as an English sentence."""
    from whyflag.rules.display import format_rules

    say(format_rules(load(rules)))


@app.command()
def convert(
    rules: Rules,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT", help="A .toml, .json or .tsv file.")
    ],
    case_sensitive: Case = False,
    overwrite: Overwrite = False,
) -> None:
    """Convert between whyflag's TOML and POTATO's JSON and TSV."""
    from whyflag.rules import save_rules

    check_output(output, overwrite)
    save_rules(load(rules, case_sensitive), output, inputs=[rules])


def load(path: Path, case_sensitive: bool = False) -> "RuleSet":
    from whyflag.rules import load_rules

    rules = load_rules(path)
    return replace(rules, case_sensitive=True) if case_sensitive else rules


def check_output(path: Path, overwrite: bool) -> None:
    """Before the work, so that a mistyped name costs no wait."""
    from whyflag.rules.files import FORMATS

    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: a rule file's name ends in one of {', '.join(FORMATS)}")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}; make it first")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists; name another file, or add --overwrite to replace it")


def parser_for(files: dict[Path, "RuleSet"], name: str, *, cached: bool = False) -> "GraphParser":
    """The named parser. The embedded one warns, once it is used, of what it can never match."""
    from whyflag.rules.lint import LintingParser
    from whyflag.syntax.inputs import NamedParser

    parser = NamedParser(name, cached=cached)
    return LintingParser(parser, files) if name == "default" else parser


def _read(
    file: str, text_column: str | None, id_column: str | None, parser: "GraphParser"
) -> Iterator["GraphRow | BadRow"]:
    from whyflag.syntax.inputs import read_graphs

    return read_graphs(file, parser=parser, text_column=text_column, id_column=id_column)


def _good(rows: Iterable["GraphRow | BadRow"]) -> Iterator["GraphRow"]:
    from whyflag.syntax.inputs import GraphRow

    for row in rows:
        if isinstance(row, GraphRow):
            yield row
        else:
            say(f"Left out: {row.error}", aside=True)


def say(text: str, *, aside: bool = False) -> None:
    typer.echo(show_controls(text), err=aside)
