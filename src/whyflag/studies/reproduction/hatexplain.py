"""Table 5 of the HateXplain paper (Mathew et al. 2021), and whyflag's multitask model beside it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from whyflag.corpora.public.hatexplain_groups import GroupTask
from whyflag.studies.reproduction.figures import LEGEND, cell, headings
from whyflag.studies.reproduction.runs import Json, Options, Run
from whyflag.studies.reproduction.steps import make_recipe, scoring_run, training_run
from whyflag.studies.reproduction.tables import Results, dig, published, table


class Network(NamedTuple):
    title: str
    kind: str
    methods: tuple[str, ...]
    supervised: bool = False
    large: bool = False


_BOTH = ("attention", "lime")
NETWORKS = {
    "cnn-gru": Network("CNN-GRU", "cnn-gru", ("lime",)),
    "birnn": Network("BiRNN", "birnn", ("lime",)),
    "birnn-attn": Network("BiRNN-Attn", "birnn-attention", _BOTH),
    "birnn-hatexplain": Network("BiRNN-HateXplain", "birnn-attention", _BOTH, supervised=True),
    "bert-small": Network("BERT, small", "encoder", _BOTH),
    "bert-hatexplain-small": Network("BERT-HateXplain, small", "encoder", _BOTH, supervised=True),
    "bert-large": Network("BERT, large", "encoder", _BOTH, large=True),
    "bert-hatexplain-large": Network("BERT-HateXplain, large", "encoder", _BOTH, True, large=True),
    "multitask-small": Network("Multitask, small", "multitask", ("model", "lime")),
    "multitask-large": Network("Multitask, large", "multitask", ("model",), large=True),
}
MULTITASK = ("multitask-small", "multitask-large")
THESIS_TARGETS = ("women", "homosexual")
ENCODERS = "*Small* and *large* are the models of `--encoder` and `--large-encoder`."

_QUICK = ("birnn-hatexplain", "multitask-small")
_CLASSIFYING = ["accuracy", "macro_f1", "auroc", "subgroup", "bpsn", "bnsp"]
_EXPLAINING = ["iou_f1", "token_f1", "auprc", "comprehensiveness", "sufficiency", "posts"]


def runs(options: Options) -> list[Run]:
    found = []
    for key in _QUICK if options.quick else NETWORKS:
        network, trained = NETWORKS[key], train_network("hatexplain", key, GroupTask(), options)
        own = "model" if key in MULTITASK else None
        scorings = [(method, method, "test") for method in network.methods] + [("val", own, "val")]
        found.append(trained)
        found += [
            scoring_run(
                f"hatexplain/{key}/{name}", trained, GroupTask(), options,
                method=method, split=split, large=network.large,
            )
            for name, method, split in scorings
        ]  # fmt: skip
        if key in MULTITASK:
            found += [group_run(key, GroupTask(target=each), options) for each in THESIS_TARGETS]
    return found


def train_network(prefix: str, key: str, task: GroupTask, options: Options) -> Run:
    network = NETWORKS[key]
    recipe = make_recipe(network.kind, options, large=network.large, supervised=network.supervised)
    return training_run(f"{prefix}/{key}/train", task, recipe, options, large=network.large)


def cell_name(task: GroupTask) -> str:
    return f"{task.target}-{task.voting}-{task.purity}"


def group_run(key: str, task: GroupTask, options: Options) -> Run:
    """The three-class multitask model on one of the thesis's tasks, by its head for that group."""
    return scoring_run(
        f"thesis/{cell_name(task)}/{key}/model",
        train_network("hatexplain", key, GroupTask(), options),
        replace(task, marks="union"),
        options,
        method="model",
        large=NETWORKS[key].large,
    )


def paper_name(key: str) -> str:
    return key.removesuffix("-small").removesuffix("-large")


def tables(results: Results) -> str:
    parts = [
        "# HateXplain, three classes",
        f"{LEGEND} {ENCODERS} The published BERT rows are `bert-base-uncased`.",
        table(
            "Classification and bias",
            ["Model", *headings(_CLASSIFYING), "Macro-F1, val"],
            _classification_rows(results),
        ),
        table(
            "Explanations, by the published convention",
            ["Model", "Explainer", *headings(_EXPLAINING)],
            _explanation_rows(results, "published"),
            "The top five words, each as a span of its own. Where there are fewer posts, they are "
            "a seeded sample.",
        ),
        table(
            "Explanations, on an equal footing",
            ["Model", "Explainer", *headings(_EXPLAINING)],
            _explanation_rows(results, "equal"),
            "Spans are merged and matched one to one. These figures have no published like.",
        ),
        _best(results),
    ]
    return "\n\n".join(parts)


def _theirs(key: str, method: str) -> Json:
    paper = published("hatexplain")
    row = dig(paper, "rows", paper_name(key), method)
    return dict(zip(paper["columns"], row, strict=True)) if row else {}


def _classification_rows(results: Results) -> Iterator[list[str]]:
    for key, network in NETWORKS.items():
        done = (results.get(f"hatexplain/{key}/{method}") for method in network.methods)
        ours = dig(next(filter(None, done), None), "equal", "five")
        theirs, val = _theirs(key, "lime"), dig(results, f"hatexplain/{key}/val", "equal", "five")
        figures = (cell(ours, name, theirs.get(name)) for name in _CLASSIFYING)
        yield [network.title, *figures, cell(val, "macro_f1")]


def _explanation_rows(results: Results, convention: str) -> Iterator[list[str]]:
    for key, network in NETWORKS.items():
        for method in network.methods:
            ours = dig(results, f"hatexplain/{key}/{method}", convention)
            theirs = _theirs(key, method) if convention == "published" else {}
            figures = (cell(dig(ours, "five"), name, theirs.get(name)) for name in _EXPLAINING)
            yield [network.title, f"{method}, five words", *figures]
            if method == "model" and convention == "equal":
                figures = (cell(dig(ours, "own"), name) for name in _EXPLAINING)
                yield [network.title, "model, its own choice", *figures]


def _best(results: Results) -> str:
    """Every figure from one model, which the validation posts choose."""
    path = ("equal", "five", "classification", "macro_f1")
    key = max(MULTITASK, key=lambda key: dig(results, f"hatexplain/{key}/val", *path) or 0)
    best = published("hatexplain")["best"]
    rows = []
    for title, convention, words, names in (
        ("", "equal", "five", ["macro_f1", "auroc"]),
        (", five words", "published", "five", ["token_f1", "auprc"]),
        (", its own choice of words, spans merged", "equal", "own", ["token_f1", "iou_f1"]),
        (", five words", "published", "five", ["comprehensiveness", "sufficiency"]),
    ):
        val, test = (
            dig(results, f"hatexplain/{key}/{run}", convention, words) for run in ("val", "model")
        )
        for name, heading in zip(names, headings(names), strict=True):
            theirs = best[name] if words == "five" else None
            rows.append(
                [
                    heading + ("" if name == "auprc" else title),
                    cell(val, name),
                    cell(test, name, theirs),
                ]
            )
    for target in THESIS_TARGETS:
        ours = dig(results, f"thesis/{target}-majority-all/{key}/model", "equal", "five")
        rows.append([f"F1, {target.title()}, majority", "", cell(ours, "f1", best[target])])
    note = (
        f"*{NETWORKS[key].title}* has the best macro-F1 on the validation posts of the multitask "
        "models that were run. Beside it is the best published figure, by any model."
    )
    return table("Our best model, trained on HateXplain alone", ["", "Val", "Test"], rows, note)
