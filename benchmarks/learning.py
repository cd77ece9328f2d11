"""How good learned rules are, what graphs add to a word list, and how long learning takes.

    WHYFLAG_DATA=... python benchmarks/learning.py [--split val] [f1 precision shipped speed]

Choose by `--split val` and by the cross-validation columns. The test figures only report. Intervals
are 95 % percentiles of a bootstrap over posts; differences are paired.
"""

import argparse
import logging
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from commands import run
from table import seconds_of, show

import whyflag
from whyflag.corpora.corpus import in_split, read_corpus
from whyflag.corpora.public.hatexplain_groups import GroupTask
from whyflag.decision import NORMAL
from whyflag.rules import load_rules, match_rules
from whyflag.rules.gold import index_posts
from whyflag.rules.learning import WORD_LIST, Settings, Subgraphs, learn_rules, suggest_rules
from whyflag.rules.learning.groups import GroupRecipe
from whyflag.rules.learning.words import marked_share
from whyflag.rules.matcher import could_fire
from whyflag.rules.stats import score
from whyflag.syntax.inputs import NamedParser

SYSTEMS = {"word list": WORD_LIST, "no edges": Settings(nodes=1), "graphs": Settings()}
# The precision of the thesis's rules on its majority labels.
THESIS_PRECISION = {"women": 0.610, "homosexual": 0.822}
FOLDS = 5
RESAMPLES = 1000
PARSER = NamedParser(cached=True)


@cache
def corpus(task):
    return read_corpus("hatexplain", task=task)


@cache
def index(split):
    return index_posts(in_split(corpus(GroupTask()), split), parser=PARSER).index


@cache
def mined():
    return Subgraphs(index("train"))


def labels(task, split):
    return np.array([post.label for post in in_split(corpus(task), split)], object)


def fired(rules, split):
    return match_rules(rules, index(split)).matrix.any(axis=1)


def cross_validated(task, settings):
    """Whether each training post is caught by rules that were learned without it."""
    given = labels(task, "train")
    folds = np.random.default_rng(1).permutation(len(given)) % FOLDS
    caught = np.zeros(len(given), bool)
    for fold in range(FOLDS):
        rules = learn_rules(mined(), np.where(folds == fold, None, given), settings)
        caught |= fired(rules, "train") & (folds == fold)
    return caught


def figure(metric, positive, caught, baseline=None):
    """A metric with its interval or, given a baseline, its gain over that."""

    def value(posts):
        own = getattr(score("", caught[posts], positive[posts]), metric)
        if baseline is None:
            return own
        return own - getattr(score("", baseline[posts], positive[posts]), metric)

    rng = np.random.default_rng(0)
    values = [value(rng.integers(len(caught), size=len(caught))) for _ in range(RESAMPLES)]
    style = ".3f" if baseline is None else "+.3f"
    low, high = np.percentile(values, [2.5, 97.5])
    return f"{value(slice(None)):{style}} ({low:{style}} to {high:{style}})"


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def marked_words(rules, task, split):
    """The share of shown words that most annotators marked, in caught posts with a rationale."""
    posts = in_split(corpus(task), split)
    marked = [
        marked_share(span, post.rationale) > 0.5
        for post, firings in zip(posts, match_rules(rules, index(split)).firings(), strict=True)
        if post.rationale
        for span in {span for firing in firings for span in firing.spans}
    ]
    return f"{np.mean(marked):.2f}"


def f1(split):
    header("Task", "Set", "Rules", f"F1, {split}", "F1, CV", "Over the row above, CV", "Marked")
    for target in THESIS_PRECISION:
        for voting in ("majority", "minority"):
            task = GroupTask(target=target, voting=voting)
            given, positive = labels(task, "train"), labels(task, split) != NORMAL
            before = None
            for name, settings in SYSTEMS.items():
                rules = learn_rules(mined(), given, settings)
                caught = cross_validated(task, settings)
                row(
                    *(f"{target}, {voting}", name, len(rules.rules)),
                    figure("f1", positive, fired(rules, split)),
                    f"{score('', caught, given != NORMAL).f1:.3f}",
                    "" if before is None else figure("f1", given != NORMAL, caught, before),
                    marked_words(rules, task, split),
                )
                before = caught
            rationales = [post.rationale for post in in_split(corpus(task), "train")]
            rules = learn_rules(mined(), given, rationales=rationales)
            row(
                *(f"{target}, {voting}", "graphs, rationales", len(rules.rules)),
                *(figure("f1", positive, fired(rules, split)), "", ""),
                marked_words(rules, task, split),
            )


def precision(split):
    header(
        *("Task, precision asked", "Set", "Rules", f"Precision, {split}", f"Recall, {split}"),
        *("Precision, CV", "Recall, CV"),
    )
    for target, wanted in THESIS_PRECISION.items():
        task = GroupTask(target=target)
        given, positive = labels(task, "train"), labels(task, split) != NORMAL
        for name, settings in SYSTEMS.items():
            settings = replace(settings, precision=wanted)
            rules = learn_rules(mined(), given, settings)
            caught = fired(rules, split)
            held_out = score("", cross_validated(task, settings), given != NORMAL)
            row(
                *(f"{target}, {wanted:.3f}", name, len(rules.rules)),
                *(figure(metric, positive, caught) for metric in ("precision", "recall")),
                *(f"{held_out.precision:.3f}", f"{held_out.recall:.3f}"),
            )


def shipped(split):
    recipe = GroupRecipe.load(Path(__file__).parents[1] / "recipes" / "rules.toml")
    folder = Path(whyflag.__file__).parent / "assets" / "rules"
    sentences = in_split(read_corpus("wikipedia_identifiers"), split)
    harmless = index_posts(sentences, parser=PARSER).index
    toxic = labels(GroupTask(), split) != NORMAL
    caught_by_any, needs_parse = np.zeros((2, len(toxic)), bool)
    false_alarms = np.zeros(len(harmless), bool)
    header("Set", "Rules", "Caught", "Precision", "Recall", "Toxic", "Wikipedia")
    for group in recipe.groups:
        rules = load_rules(folder / f"{group}.toml")
        caught, alarms = fired(rules, split), match_rules(rules, harmless).matrix.any(axis=1)
        found = score(group, caught, labels(recipe.task(group), split) != NORMAL)
        shares = found.precision, found.recall, score(group, caught, toxic).precision
        row(group, len(rules.rules), found.fired, *(f"{s:.2f}" for s in shares), alarms.sum())
        caught_by_any |= caught
        false_alarms |= alarms
        for rule in rules.rules:
            needs_parse |= rule.needs_parse & could_fire(rule, index(split))
    print("\nAll sets, toxic or not: precision", figure("precision", toxic, caught_by_any), end="")
    print(", recall", figure("recall", toxic, caught_by_any))
    print(f"Wikipedia sentences caught: {false_alarms.sum()} of {len(harmless):,}")
    print(
        f"Toxic posts with every word of a rule that has an edge: {needs_parse[toxic].mean():.1%}"
    )


def speed(_):
    command_speed()
    library_speed()


def library_speed():
    task = GroupTask(target="women", voting="minority")
    given = labels(task, "train")
    current = learn_rules(mined(), given, Settings(max_rules=2))
    show(f"Mining {len(given):,} posts", f"{seconds_of(Subgraphs, index('train')):.1f} s")
    show("Learning, once mined", f"{seconds_of(learn_rules, mined(), given):.1f} s")
    seconds = seconds_of(suggest_rules, mined(), given, "Women", current)
    show("Ten suggestions, once mined", f"{seconds:.1f} s")


def command_speed():
    for split in ("train", "val"):
        index(split)  # so that the command finds every parse in the cache
    line = ["rules", "learn", "hatexplain", "--target", "women", "--voting", "minority"]
    with tempfile.TemporaryDirectory() as folder:
        for name, options in [
            ("rules learn hatexplain, parses cached", []),
            ("  with --precision 0.8", ["--precision", 0.8]),
        ]:
            cost = run(*line, *options, "-o", f"{folder}/rules.toml", "--overwrite")
            show(name, f"{cost.seconds:.1f} s, {cost.cpu_seconds:.1f} s of processor")


def main():
    parts = {part.__name__: part for part in (f1, precision, shipped, speed)}
    options = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    options.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    options.add_argument("--split", choices=["val", "test"], default="test")
    arguments = options.parse_args()
    if unknown := set(arguments.parts) - parts.keys():
        options.error(f"no such part: {', '.join(unknown)}")
    logging.getLogger("whyflag").setLevel(logging.ERROR)
    for name in arguments.parts or parts:
        parts[name](arguments.split)


if __name__ == "__main__":
    main()
