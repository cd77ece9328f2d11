"""TU Wien's systems for HASOC 2021 (Table 2.2 of Reichel's thesis), on the 2019 and 2020 tests."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Literal

from whyflag.corpora.corpus import read_corpus, read_examples
from whyflag.corpora.examples import Example
from whyflag.corpora.public.hatexplain_groups import GroupTask
from whyflag.decision import NORMAL
from whyflag.rules import learning, save_rules
from whyflag.rules.index import GraphIndex
from whyflag.studies.evaluation import Settings, System, evaluate
from whyflag.studies.reproduction.figures import beside, cell
from whyflag.studies.reproduction.runs import Json, Options, Run, Work, Workspace, quick_slice
from whyflag.studies.reproduction.steps import corpus_parser, make_recipe, train_model
from whyflag.studies.reproduction.tables import Results, dig, figure, published, table
from whyflag.syntax.inputs import parse_posts
from whyflag.text.post import Post
from whyflag.training.recipe import Recipe

YEARS = ("2019", "2020")
FINE_CLASSES = ("HATE", "OFFN", "PRFN")
COARSE = {"vote": "Logreg voting", "bert": "BERT", "union": "Union", "rules": "Rules"}
FINE = {"per-class": "A BERT for each class", "forest": "Random forest"}

_BERT, _RULES = "hasoc/bert/train", "hasoc/rules/learn"
_RULE_FILE = "rules.toml"
_MEMBERS = {label: f"hasoc/per-class/{label.lower()}/train" for label in FINE_CLASSES}


def runs(options: Options) -> list[Run]:
    def run(name: str, work: Work, needs: tuple[str, ...], cost: float, **settings: object) -> Run:
        settings |= {"seed": options.seed, "quick": options.quick}
        return Run(name, work, settings, needs, ("hasoc",), cost)

    bert = make_recipe("encoder", options)
    # TU Wien wrote its rules to be precise; ours are learned for the precision that theirs had.
    precision = round(published("hasoc")["systems"]["rules"][0] / 100, 2)
    makers = {
        "bert": run(_BERT, _train, (), 80, classes=2, recipe=bert),
        "rules": run(_RULES, _learn_rules, (), 60, precision=precision),
        "union": run("hasoc/union/join", _join, (_BERT, _RULES), 10, method="union"),
        "vote": run("hasoc/vote/join", _join, (_BERT, _RULES), 10, method="vote"),
        "forest": run(
            "hasoc/forest/train", _train, (), 40, classes=4,
            recipe=make_recipe("random-forest", options),
        ),
    }  # fmt: skip
    members = []
    if not options.quick:
        members = [
            run(name, _train, (), 80, classes=4, recipe=bert, against_rest=label)
            for label, name in _MEMBERS.items()
        ]
        needs = (_BERT, *_MEMBERS.values())
        makers["per-class"] = run("hasoc/per-class/join", _join_members, needs, 15)
    scorings = [
        run(
            f"hasoc/{key}/test", _score, (maker.name,), 20,
            model=f"{maker.name}/{_RULE_FILE}" if key == "rules" else maker.name,
            classes=4 if key in FINE else 2,
        )
        for key, maker in makers.items()
    ]  # fmt: skip
    return [*members, *makers.values(), *scorings]


def _examples(classes: int, quick: bool) -> list[Example]:
    """The training and validation posts of all three years, less the few that a test set has."""
    examples = read_examples("hasoc", task=GroupTask(classes=classes))
    tested = {example.text for example in examples if example.split == "test"}
    return quick_slice([each for each in examples if each.text not in tested], quick=quick)


def _train(
    workspace: Workspace,
    name: str,
    *,
    classes: int,
    recipe: Recipe,
    against_rest: str | None = None,
    seed: int,
    quick: bool,
) -> Json:
    from whyflag.training.classical.per_class import one_against_rest

    examples = _examples(classes, quick)
    if against_rest:
        examples = one_against_rest(examples, against_rest)
    return train_model({"hasoc": examples}, recipe, workspace.model(name))


def _learn_rules(
    workspace: Workspace, name: str, *, precision: float, seed: int, quick: bool
) -> Json:
    examples = [example for example in _examples(2, quick) if example.split == "train"]
    graphs = parse_posts([Post(each.text) for each in examples], parser=corpus_parser(workspace))
    labels = [label for example in examples for (label,) in example.votes]
    settings = learning.Settings(precision=precision, seed=seed)
    rules = learning.learn_rules(learning.Subgraphs(GraphIndex(graphs)), labels, settings)
    save_rules(rules, _new_folder(workspace, name) / _RULE_FILE)
    return {"posts": len(examples), "rules": len(rules.rules)}


def _join(
    workspace: Workspace, name: str, *, method: Literal["union", "vote"], seed: int, quick: bool
) -> Json:
    from whyflag.training.classical.ensemble import write_ensemble

    base, rules = workspace.model(_BERT), [workspace.model(_RULES) / _RULE_FILE]
    write_ensemble(base, rules, _examples(2, quick), _new_folder(workspace, name), method=method)
    return {}


def _join_members(workspace: Workspace, name: str, *, seed: int, quick: bool) -> Json:
    from whyflag.training.classical.per_class import write_per_class

    members = {label: workspace.model(run) for label, run in _MEMBERS.items()}
    folder = _new_folder(workspace, name)
    write_per_class(members, _examples(4, quick), folder, gate=workspace.model(_BERT))
    return {}


def _new_folder(workspace: Workspace, name: str) -> Path:
    workspace.model(name).mkdir(parents=True)
    return workspace.model(name)


def _score(
    workspace: Workspace, name: str, *, model: str, classes: int, seed: int, quick: bool
) -> Json:
    settings = Settings(seed=seed, explain=False, threads=workspace.threads)
    results = {}
    for year in YEARS:
        posts = read_corpus(f"hasoc{year}", task=GroupTask(classes=classes))
        system = System(workspace.model(model), name=name)
        [results[year]] = evaluate(
            system, quick_slice(posts, quick=quick), settings=settings
        ).results
    return results


def tables(results: Results) -> str:
    header = [f"{label} {name}" for label in ("HOF", "NOT") for name in ("P", "R", "F1")]
    best = figure(published("hasoc")["fine"]["best"])
    parts = [
        "# HASOC, English",
        "Intervals are 95 % bootstrap intervals over posts. The published figures are on the 2021 "
        "test set, whose labels are not public, with rules written by hand on AMR graphs. Ours are "
        "on the 2019 and 2020 test sets, with rules learned on UD graphs and the small encoder: "
        "compare the order of the systems, not their figures.",
        table(
            "Table 2.2: offensive or not", ["Test", "System", *header, "Macro-F1"], _coarse(results)
        ),
        table(
            "The fine-grained task",
            ["Test", "System", *(f"{label} F1" for label in (*FINE_CLASSES, "NONE")), "Macro-F1"],
            _fine(results),
            f"The thesis gives no figure. The best macro-F1 on the 2021 test set was {best}.",
        ),
    ]
    return "\n\n".join(parts)


def _coarse(results: Results) -> Iterator[list[str]]:
    for year, (key, title) in product(YEARS, COARSE.items()):
        ours = dig(results, f"hasoc/{key}/test", year)
        normal = dig(ours, "classification", "by_class", NORMAL)
        names = ("precision", "recall", "f1")
        figures = [*(cell(ours, n) for n in names), *(beside(normal, n) for n in names)]
        yield [year, title, *figures, cell(ours, "macro_f1")]
    for key, title in COARSE.items():
        row = published("hasoc")["systems"][key]
        yield ["*2021, published*", title, *(f"*{figure(n / 100)}*" for n in (*row[:6], row[-1]))]


def _fine(results: Results) -> Iterator[list[str]]:
    for year, (key, title) in product(YEARS, FINE.items()):
        ours = dig(results, f"hasoc/{key}/test", year)
        classes = (
            dig(ours, "classification", "by_class", each) for each in (*FINE_CLASSES, NORMAL)
        )
        yield [year, title, *(beside(each, "f1") for each in classes), cell(ours, "macro_f1")]
