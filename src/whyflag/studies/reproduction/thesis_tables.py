"""The tables of the thesis's study."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from whyflag.corpora.corpus import SPLITS
from whyflag.corpora.public.hatexplain_groups import ANNOTATORS, PURITY, VOTING, GroupTask
from whyflag.studies.reproduction.figures import LEGEND, beside, cell, headings
from whyflag.studies.reproduction.hatexplain import (
    ENCODERS,
    NETWORKS,
    THESIS_TARGETS,
    cell_name,
    paper_name,
)
from whyflag.studies.reproduction.tables import Results, dig, figure, published, table
from whyflag.studies.reproduction.thesis_grid import (
    ANNOTATOR_DATASETS,
    CHAPTER_4,
    OTHER_PURITIES,
    OTHER_TARGETS,
    RULE_WORDS,
    networks,
)

_MAIN = ["iou_f1", "token_f1", "auprc", "comprehensiveness", "sufficiency"]
_RULES = (
    "The thesis's rules were written by hand and are lost. *Rules, precise* stand in for them: one "
    "set for a group, learned on majority votes for the precision that the thesis reports. *Rules, "
    "best F1* are learned for each task. The multitask model is trained once, on three classes."
)


class _System(NamedTuple):
    title: str
    equal: Any
    published: Any
    theirs: Any = None


def tables(results: Results) -> str:
    parts = [
        "# Rules against networks, by target group",
        f"{LEGEND} {ENCODERS} {_RULES}",
        _performance(results),
        _as_published(results, "Tables 4.8 to 4.11: all positive posts", ""),
        _as_published(results, "Tables 4.12 to 4.15: true positives", "true_positives"),
        _equal(results, "All positive posts, on an equal footing", CHAPTER_4, _MAIN),
        _equal(results, "True positives, on an equal footing", CHAPTER_4, _MAIN, "true_positives"),
        _rule_variants(results),
        _word_counts(results),
        _equal(results, "The other purity filters", OTHER_PURITIES, ["f1", *_MAIN]),
        _equal(results, "The other groups", OTHER_TARGETS, ["f1", *_MAIN]),
        _annotators(results),
    ]
    return "\n\n".join(parts)


def _title(task: GroupTask) -> str:
    return cell_name(task).removesuffix("-all").replace("-", ", ").capitalize()


def _rules_of(results: Results, task: GroupTask) -> Any:
    return dig(results, f"thesis/rules/{task.target}", cell_name(task))


def _systems(results: Results, task: GroupTask) -> Iterator[_System]:
    def system(title: str, run: Any, key: str, theirs: str = "") -> _System:
        theirs = dig(published("thesis"), "systems", cell_name(task), theirs)
        return _System(title, dig(run, "equal", key), dig(run, "published", key), theirs)

    if task in CHAPTER_4:
        yield system("Rules, precise", _rules_of(results, task), "precise", "rules")
    yield system("Rules, best F1", _rules_of(results, task), "rules")
    for key in networks(task):
        title, _, (method, *_), _, _ = NETWORKS[key]
        run = results.get(f"thesis/{cell_name(task)}/{key}/{method}")
        yield system(title, run, "own" if method == "model" else "five", paper_name(key))


def _performance(results: Results) -> str:
    names = published("thesis")["performance_columns"]
    rows = [
        [_title(task), each.title]
        + [cell(each.equal, n, dig(each.theirs, "performance", at)) for at, n in enumerate(names)]
        for task in CHAPTER_4
        for each in _systems(results, task)
    ]
    return table("Tables 4.8 to 4.15: classification", ["Task", "System", *headings(names)], rows)


def _as_published(results: Results, title: str, within: str) -> str:
    names = published("thesis")["explanation_columns"]
    rows = [
        [_title(task), each.title]
        + [
            cell(each.published, name, dig(each.theirs, within or "positives", at), within=within)
            for at, name in enumerate(names)
        ]
        for task in CHAPTER_4
        for each in _systems(results, task)
    ]
    note = (
        "By the published convention: the thesis's networks give five one-word spans, and rules "
        "give merged spans. The multitask model chooses how many words it gives."
    )
    return table(title, ["Task", "System", *headings(names)], rows, note)


def _equal(
    results: Results, title: str, tasks: Sequence[GroupTask], names: list[str], within: str = ""
) -> str:
    rows = [
        [_title(task), each.title, *(cell(each.equal, name, within=within) for name in names)]
        for task in tasks
        for each in _systems(results, task)
    ]
    note = "Spans are merged and matched one to one, with no credit for abstaining."
    return table(title, ["Task", "System", *headings(names)], rows, note)


def _rule_variants(results: Results) -> str:
    rows = []
    for task, (key, title) in product(CHAPTER_4, RULE_WORDS.items()):
        ours = dig(_rules_of(results, task), "equal", key)
        edited = (cell(ours, name, within="graph_editing") for name in _MAIN[-2:])
        rows.append([_title(task), title, *(cell(ours, name) for name in _MAIN), *edited])
    header = ["Task", "A rule shows", *headings(_MAIN)]
    header += [f"{name}, graph edited" for name in headings(_MAIN[-2:])]
    note = (
        "*Rules, best F1* on an equal footing. Faithfulness deletes words and parses again, or in "
        "the last two columns deletes nodes from the graph."
    )
    return table("Which words a rule shows", header, rows, note)


def _word_counts(results: Results) -> str:
    rows = []
    for target, purity, split in product(THESIS_TARGETS, PURITY, SPLITS):
        task = GroupTask(target=target, purity=purity)
        ours = dig(_rules_of(results, task), "word_counts", split)
        means = published("thesis")["word_counts"][cell_name(task)][split]
        row = [_title(task), split]
        for posts, mean in zip(("flagged", "true_positives"), means, strict=True):
            row.append(f"{figure(dig(ours, posts, 'mean'), places=2)} / *{mean:.2f}*")
            row.append(f"{figure(dig(ours, posts, 'median'), places=1)} / *1*")
        rows.append(row)
    header = ["Task", "Split", "Flagged, mean", "Median", "True positives, mean", "Median"]
    return table("Tables 4.16 to 4.21: words that the precise rules show", header, rows)


def _annotators(results: Results) -> str:
    paper, rows = published("thesis"), []
    names = paper["annotator_columns"]
    for (target, purity), voting in product(ANNOTATOR_DATASETS, VOTING):
        task = GroupTask(target=target, voting=voting, purity=purity)
        ours = dig(results, f"thesis/annotators/{target}-{purity}", voting)
        for who, theirs in zip(ANNOTATORS, paper["annotators"][cell_name(task)], strict=True):
            pairs = zip(names, theirs, strict=True)
            figures = (beside(dig(ours, "published", who), *pair) for pair in pairs)
            rows.append(
                [_title(task), who[-1], *figures, beside(dig(ours, "equal", who), "iou_f1")]
            )
    header = ["Task", "Annotator", *headings(names), "IOU F1, equal footing"]
    note = (
        "On the training posts. An annotator's words are part of the union, so token precision is "
        "1 wherever there is a mask. The published figures are lower, and so measure something "
        "else: they are close to the majority's words scored against each annotator's."
    )
    return table("Tables 4.1 to 4.7: annotators against the union", header, rows, note)
