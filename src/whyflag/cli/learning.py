"""The `whyflag rules` commands that take labelled posts: stats, learn and learn-groups."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from whyflag.cli.options import Corpus, CorpusOptions, Json, takes_corpus_options
from whyflag.cli.rules import (
    Case,
    Overwrite,
    ParserName,
    Rules,
    check_output,
    load,
    parser_for,
    say,
)
from whyflag.errors import InputError

app = typer.Typer()

_SPLIT_HELP = "train, val, test or all. By default all of a file, and val of a public corpus."


@app.command()
@takes_corpus_options
def stats(
    rules: Rules,
    corpus: Corpus,
    split: Annotated[str | None, typer.Option(metavar="S", help=_SPLIT_HELP)] = None,
    case_sensitive: Case = False,
    as_json: Json = False,
    parser: ParserName = "default",
    *,
    reading: CorpusOptions,
) -> None:
    """Give each rule's precision and recall, and the posts that no other rule catches."""
    from whyflag.corpora.corpus import in_split, is_public
    from whyflag.rules import match_rules
    from whyflag.rules.display import format_scores
    from whyflag.rules.gold import index_posts, labels_for
    from whyflag.rules.stats import score_labels, score_rules

    rule_set = load(rules, case_sensitive)
    posts = reading.posts(corpus)
    split = split or ("val" if is_public(corpus) else "all")
    parses = parser_for({rules: rule_set}, parser, cached=True)
    gold = index_posts(in_split(posts, split), parser=parses)
    if not gold.posts:
        raise InputError(f"{corpus} has no usable post in {split!r}; choose another --split")
    labels = labels_for(rule_set, gold.labels)
    matches = match_rules(rule_set, gold.index)
    by_rule, by_label = score_rules(matches, labels), score_labels(matches, labels)
    if as_json:
        scores = {"rules": by_rule, "labels": by_label}
        print(json.dumps({"posts": len(labels), **scores}, default=lambda score: score.to_dict()))
    else:
        say(format_scores(by_rule, by_label, Counter(labels)))


@app.command()
@takes_corpus_options
def learn(
    corpus: Corpus,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="RULES", help="The rule file to write.")
    ],
    precision: Annotated[
        float | None,
        typer.Option(metavar="P", help="Aim for this precision, such as 0.9, not the best F1."),
    ] = None,
    max_rules: Annotated[int, typer.Option(metavar="N", min=1, help="The most rules.")] = 30,
    nodes: Annotated[
        int, typer.Option(metavar="N", min=1, max=3, help="The most words in a pattern.")
    ] = 3,
    words_only: Annotated[
        bool, typer.Option("--words-only", help="A plain word list: one word a rule.")
    ] = False,
    rationales: Annotated[
        bool, typer.Option("--rationales", help="Match only words that annotators tend to mark.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, help="Deals the folds for cross-validation.")] = 0,
    overwrite: Overwrite = False,
    parser: ParserName = "default",
    *,
    reading: CorpusOptions,
) -> None:
    """Learn rules from the training posts, and score them on the validation posts."""
    from whyflag.corpora.corpus import in_split
    from whyflag.rules import match_rules, save_rules
    from whyflag.rules.display import format_scores
    from whyflag.rules.gold import index_posts
    from whyflag.rules.learning import WORD_LIST, Settings, Subgraphs, learn_rules
    from whyflag.rules.stats import score_labels, score_rules
    from whyflag.syntax.inputs import NamedParser

    check_output(output, overwrite)
    base = WORD_LIST if words_only else Settings(nodes=nodes)
    settings = replace(base, max_rules=max_rules, precision=precision, seed=seed)
    posts = reading.posts(corpus)
    cached = NamedParser(parser, cached=True)
    train, val = (index_posts(in_split(posts, part), parser=cached) for part in ("train", "val"))
    try:
        rules = learn_rules(
            Subgraphs(train.index, nodes=settings.nodes),
            train.labels,
            settings,
            rationales=[post.rationale for post in train.posts] if rationales else None,
        )
    except InputError as error:
        raise InputError(f"{corpus}: {error}") from error
    if not rules.rules:
        raise InputError(f"{corpus}: no rule was found, so {output} is not written")
    # Again, since parsing may have taken minutes.
    check_output(output, overwrite)
    save_rules(rules, output, inputs=[corpus])

    gold = val if val.posts else train
    matches = match_rules(rules, gold.index)
    scores = score_rules(matches, gold.labels), score_labels(matches, gold.labels)
    say(format_scores(*scores, Counter(gold.labels)))
    posts_used = "validation posts" if val.posts else "training posts; new posts will score lower"
    say(f"Wrote {output}. The scores are on the {posts_used}.", aside=True)


@app.command()
def learn_groups(
    recipe: Annotated[Path, typer.Argument(metavar="RECIPE", help="Such as recipes/rules.toml.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Gets a file for each group.")
    ],
    overwrite: Overwrite = False,
) -> None:
    """Learn a rule set for each of a recipe's target groups, as the shipped sets were."""
    from whyflag.rules import save_rules
    from whyflag.rules.learning.groups import GroupRecipe, learn_group_rules
    from whyflag.syntax.inputs import NamedParser

    plan = GroupRecipe.load(recipe)
    paths = {group: output / f"{group}.toml" for group in plan.groups}
    for path in paths.values():
        check_output(path, overwrite)
    for group, rules in learn_group_rules(plan, parser=NamedParser(cached=True)):
        save_rules(rules, paths[group], inputs=[recipe])
        say(f"Wrote {paths[group]}. Rules: {len(rules.rules)}.", aside=True)
