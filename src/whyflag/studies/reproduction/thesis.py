"""Chapter 4 of Reichel's thesis (2022), and the filters and groups that it left for later."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median

from whyflag.corpora.corpus import SPLITS, in_split, label_hatexplain, read_corpus
from whyflag.corpora.public.hatexplain import read_hatexplain
from whyflag.corpora.public.hatexplain_groups import VOTING, GroupTask
from whyflag.decision import NORMAL
from whyflag.rules import RuleSet, learning, match_rules, save_rules
from whyflag.rules.gold import Gold, index_posts
from whyflag.studies.evaluation import Settings, System
from whyflag.studies.evaluation.annotators import annotator_agreement
from whyflag.studies.reproduction import hatexplain
from whyflag.studies.reproduction.hatexplain import MULTITASK, NETWORKS, THESIS_TARGETS, cell_name
from whyflag.studies.reproduction.runs import Json, Options, Run, Workspace, quick_slice
from whyflag.studies.reproduction.steps import corpus_parser, scoring_run, under_both_conventions
from whyflag.studies.reproduction.tables import published
from whyflag.studies.reproduction.thesis_grid import (
    ANNOTATOR_DATASETS,
    CHAPTER_4,
    GRID,
    RULE_WORDS,
    TARGETS,
    networks,
)
from whyflag.studies.reproduction.thesis_tables import tables

__all__ = ["runs", "tables"]

_DATA = ("hatexplain",)
_PARSES = "thesis/rules/parses"


def runs(options: Options) -> list[Run]:
    common = {"seed": options.seed, "quick": options.quick}
    grid = CHAPTER_4[:1] if options.quick else GRID
    found = [
        Run(
            f"thesis/annotators/{target}-{purity}",
            _annotators,
            {"target": target, "purity": purity, "seed": options.seed},
            corpora=_DATA,
            cost=10,
        )
        for target, purity in (ANNOTATOR_DATASETS[1:2] if options.quick else ANNOTATOR_DATASETS)
    ]
    found.append(Run(_PARSES, _parse, {"quick": options.quick}, corpora=_DATA, cost=60))
    for target in TARGETS:
        if tasks := [replace(task, marks="union") for task in grid if task.target == target]:
            settings = {"tasks": tasks, "precision": _precision(target), **common}
            name = f"thesis/rules/{target}"
            found.append(Run(name, _rules, settings, (_PARSES,), _DATA, 15 * len(tasks)))
    for key in MULTITASK[:1] if options.quick else MULTITASK:
        found.append(hatexplain.train_network("hatexplain", key, GroupTask(), options))
    for task in grid:
        for key in networks(task):
            if key in MULTITASK and not (options.quick and NETWORKS[key].large):
                found.append(hatexplain.group_run(key, task, options))
            elif not options.quick or key == "cnn-gru":
                found += _network_runs(key, task, options)
    return found


def _precision(target: str) -> float | None:
    """That of the thesis's rules for the target, if it has any."""
    if target not in THESIS_TARGETS:
        return None
    return float(
        published("thesis")["systems"][f"{target}-majority-all"]["rules"]["performance"][1]
    )


def _network_runs(key: str, task: GroupTask, options: Options) -> list[Run]:
    prefix, network = f"thesis/{cell_name(task)}", NETWORKS[key]
    trained, method = hatexplain.train_network(prefix, key, task, options), network.methods[0]
    name, gold = f"{prefix}/{key}/{method}", replace(task, marks="union")
    return [trained, scoring_run(name, trained, gold, options, method=method, large=network.large)]


def _annotators(workspace: Workspace, name: str, *, target: str, purity: str, seed: int) -> Json:
    return {
        voting: {
            convention: annotator_agreement(
                GroupTask(target=target, voting=voting, purity=purity),
                split="train",
                settings=Settings(convention=convention, seed=seed),
            )
            for convention in ("equal", "published")
        }
        for voting in VOTING
    }


def _parse(workspace: Workspace, name: str, *, quick: bool) -> Json:
    """Fills the parse cache once, or every group's run would parse the same posts."""
    posts = quick_slice(read_corpus("hatexplain"), quick=quick)
    parser = corpus_parser(workspace)
    index_posts(posts, parser=parser)
    workspace.model(name).mkdir(parents=True)
    return {"posts": len(posts), "parser": parser.version}


def _rules(
    workspace: Workspace,
    name: str,
    *,
    tasks: Sequence[GroupTask],
    precision: float | None,
    seed: int,
    quick: bool,
) -> Json:
    """Learns and scores a rule set for each of one group's tasks, from one search for patterns.

    With `precision` there is also one set for all the tasks, as the thesis has, learned on the
    first task for that precision.
    """
    everything = quick_slice(read_corpus("hatexplain"), quick=quick)
    parser = corpus_parser(workspace)
    graphs = {split: index_posts(in_split(everything, split), parser=parser) for split in SPLITS}
    subgraphs, source = learning.Subgraphs(graphs["train"].index), list(read_hatexplain())
    in_use = {each.post.id for each in everything}
    workspace.model(name).mkdir(parents=True)

    def learn(labels: Mapping[str | None, str], stem: str, aim: float | None) -> RuleSet:
        given = [labels.get(each.post.id) for each in graphs["train"].posts]
        rules = learning.learn_rules(subgraphs, given, learning.Settings(precision=aim, seed=seed))
        save_rules(rules, path(stem))
        return rules

    def path(stem: str) -> Path:
        return workspace.model(name) / f"{stem}.toml"

    results, precise = {}, None
    for task in tasks:
        posts = [each for each in label_hatexplain(source, task) if each.post.id in in_use]
        labels, cell = {each.post.id: each.label for each in posts}, cell_name(task)
        sizes = {"rules": len(learn(labels, cell, None).rules)}
        systems = {"rules": System(path(cell))}
        if precision and precise is None:
            precise = learn(labels, "precise", precision)
        if precise is not None and task.purity == "all":
            sizes["precise"], systems["precise"] = len(precise.rules), System(path("precise"))
            systems |= {words: System(path(cell), rule_words=words) for words in RULE_WORDS}
        settings = Settings(seed=seed, aopc=False, false_alarms=False, threads=workspace.threads)
        results[cell] = under_both_conventions(systems, posts, settings) | {"sizes": sizes}
        if precise is not None and task.voting == "majority":
            counts = {split: _word_counts(precise, graphs[split], labels) for split in SPLITS}
            results[cell]["word_counts"] = counts
    return results


def _word_counts(rules: RuleSet, gold: Gold, labels: Mapping[str | None, str]) -> Json:
    """How many words the rules show in a post that they flag."""
    shown = [
        (len({span for firing in firings for span in firing.spans}), labels[each.post.id])
        for each, firings in zip(gold.posts, match_rules(rules, gold.index).firings(), strict=True)
        if firings and each.post.id in labels
    ]
    counts = {
        "flagged": [count for count, _ in shown],
        "true_positives": [count for count, label in shown if label != NORMAL],
    }
    return {key: {"mean": fmean(n), "median": median(n)} for key, n in counts.items() if n}
