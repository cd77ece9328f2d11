"""An evaluation as tables, which the terminal, LaTeX and the web page each set in their own way."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from whyflag.report.page import figure
from whyflag.studies.evaluation.figures import Json
from whyflag.studies.evaluation.run import TEXT
from whyflag.studies.evaluation.settings import CONVENTIONS
from whyflag.studies.evaluation.study import Evaluation

HIGHER, LOWER = 1, -1


class Column(NamedTuple):
    title: str
    key: str
    better: int = HIGHER  # 0 for a count
    minor: bool = False  # left out where room is short


class Cell(NamedTuple):
    text: str
    ends: Sequence[float] = ()
    best: bool = False

    def interval(self, digits: int = 3) -> str:
        ends = (figure(end, digits).replace("0.", ".") for end in self.ends)
        return f"[{', '.join(ends)}]" if self.ends else ""


class Source(NamedTuple):
    """A row's name and figures. `series` is its system's place; people have none."""

    name: str
    detail: str
    series: int | None
    figures: Json


class Row(NamedTuple):
    name: str
    detail: str
    series: int | None
    cells: list[Cell]


class Table(NamedTuple):
    section: str
    title: str
    columns: Sequence[Column]
    rows: list[Row]


_POSTS = Column("Posts", "posts", 0)
_PRF = (Column("Precision", "precision"), Column("Recall", "recall"), Column("F1", "f1"))
_LABELS = (
    Column("Harmful", "positives", 0, minor=True),
    Column("Flagged", "predicted", 0),
    *_PRF,
    Column("Macro-F1", "macro_f1"),
    Column("Accuracy", "accuracy", minor=True),
    Column("AUROC", "auroc"),
)
_BY_CLASS = (Column("Posts", "support", 0), *(each._replace(better=0) for each in _PRF))
_BIAS = (_POSTS, Column("Subgroup", "subgroup"), Column("BPSN", "bpsn"), Column("BNSP", "bnsp"))
_PLAUSIBILITY = (
    _POSTS,
    Column("IOU F1", "iou_f1"),
    Column("IOU P", "iou_precision", minor=True),
    Column("IOU R", "iou_recall", minor=True),
    Column("Token F1", "token_f1"),
    Column("Token P", "token_precision"),
    Column("Token R", "token_recall"),
    Column("AUPRC", "auprc"),
)
_FAITHFULNESS = (
    _POSTS._replace(minor=True),
    Column("Comp.", "comprehensiveness"),
    Column("Suff.", "sufficiency", LOWER),
    Column("Norm. comp.", "normalised_comprehensiveness"),
    Column("Norm. suff.", "normalised_sufficiency"),
    Column("AOPC comp.", "comprehensiveness_aopc"),
    Column("AOPC suff.", "sufficiency_aopc", LOWER),
)
_WORD_COUNTS = (
    Column("Mean", "flagged_mean", 0),
    Column("Median", "flagged_median", 0),
    Column("TP mean", "true_positives_mean", 0),
    Column("TP median", "true_positives_median", 0),
)


def heading(evaluation: Evaluation) -> str:
    cases = evaluation.cases
    posts = f"{len(cases.posts):,} {'' if cases.split == 'all' else cases.split + ' '}posts"
    return f"{evaluation.corpus}: {posts}" if evaluation.corpus else posts


def terms(evaluation: Evaluation) -> list[str]:
    """What a reader must know of all the figures."""
    settings = evaluation.settings
    said = [CONVENTIONS[settings.convention]]
    if settings.resamples:
        said.append(f"Ranges are 95 % intervals from {settings.resamples:,} bootstrap samples.")
    if not any(run.harmful.any() for run in evaluation.runs):
        said.append("No post is harmful, so judge by the number flagged, and not by F1.")
    elif settings.explain and not any(each["plausibility"] for each in evaluation.results):
        said.append("No harmful post has a rationale, so there is no plausibility to report.")
    if not comparable(evaluation):
        said.append("The systems are scored on different classes, so compare them with care.")
    return said


def comparable(evaluation: Evaluation) -> bool:
    return len({tuple(run.gold) for run in evaluation.runs}) == 1


def notes(evaluation: Evaluation) -> list[tuple[str, str]]:
    """Each system's name with each thing to know of it."""
    said = ((each["system"], note) for each in evaluation.results for note in each["notes"])
    return list(dict.fromkeys(said))


def tables(evaluation: Evaluation) -> list[Table]:
    """Those that have a row."""
    results = list(enumerate(evaluation.results))
    firsts = [(at, r) for at, r in results if evaluation.runs.index(evaluation.runs[at]) == at]

    def of_models(key: str) -> list[Source]:
        return [Source(r["system"], "", at, r[key]) for at, r in firsts if r[key]]

    def of_systems(key: str) -> list[Source]:
        return [Source(r["system"], r["explanation"], at, r[key]) for at, r in results if r[key]]

    labels, plausible = of_models("classification"), of_systems("plausibility")
    by_class = [
        each._replace(detail=name, figures=scores)
        for each in labels
        if len(each.figures["by_class"]) > 2
        for name, scores in each.figures["by_class"].items()
    ]
    annotators = (evaluation.annotators or {}).items()
    people = [Source(name, "against the union", None, each) for name, each in annotators]
    faithful = list(_each_way(of_systems("faithfulness")))
    counts = [
        each._replace(
            figures={f"{a}_{b}": n for a, d in each.figures.items() for b, n in d.items()}
        )
        for each in of_systems("word_counts")
    ]
    found = [
        _table("Classification", "all posts", _LABELS, labels),
        _table("Classification", "by class", _BY_CLASS, by_class),
        _table("Bias", "AUCs over the commonest target groups", _BIAS, of_models("bias")),
        _table("Plausibility", "all harmful posts", _PLAUSIBILITY, plausible + people),
        _table("Plausibility", "true positives only", _PLAUSIBILITY, _caught(plausible)),
        _table("Plausibility", "words marked in a flagged post", _WORD_COUNTS, counts),
        _table("Faithfulness", "all harmful posts", _FAITHFULNESS, faithful),
        _table("Faithfulness", "true positives only", _FAITHFULNESS, _caught(faithful)),
    ]
    return [table if comparable(evaluation) else _no_best(table) for table in found if table.rows]


def bias_by_group(evaluation: Evaluation) -> list[Table]:
    models = {
        run: r for run, r in zip(evaluation.runs, evaluation.results, strict=True) if r["bias"]
    }
    return [
        _table("Bias", r["system"], _BIAS, [Source(g, "", None, f) for g, f in groups.items()])
        for r in models.values()
        if (groups := r["bias"]["groups"])
    ]


def _no_best(table: Table) -> Table:
    rows = (row._replace(cells=[c._replace(best=False) for c in row.cells]) for row in table.rows)
    return table._replace(rows=list(rows))


def _each_way(sources: Iterable[Source]) -> Iterator[Source]:
    for each in sources:
        if each.figures["altered"] == TEXT:
            yield each
        if edited := each.figures["graph_editing"]:
            yield each._replace(detail=f"{each.detail}, graph edited", figures=edited)


def _caught(sources: Iterable[Source]) -> list[Source]:
    return [each._replace(figures=each.figures["true_positives"]) for each in sources]


def _table(section: str, title: str, columns: Sequence[Column], sources: list[Source]) -> Table:
    columns = [each for each in columns if any(each.key in s.figures for s in sources)]
    cells = zip(*(_cells(column, sources) for column in columns), strict=True)
    rows = [Row(*each[:3], list(row)) for each, row in zip(sources, cells, strict=True)]
    return Table(section, title, columns, rows)


def _cells(column: Column, sources: list[Source]) -> Iterator[Cell]:
    values = [each.figures.get(column.key) for each in sources]
    rivals = [
        v for v, s in zip(values, sources, strict=True) if v is not None and s.series is not None
    ]
    best = None
    if column.better and len(set(map(figure, rivals))) > 1:
        best = figure(max(rivals, key=lambda value: column.better * value))
    for value, source in zip(values, sources, strict=True):
        if "mean" in column.key or "median" in column.key:
            yield Cell(figure(value, 2))
        elif isinstance(value, int):
            yield Cell(f"{value:,}")
        else:
            ends = source.figures.get("intervals", {}).get(column.key, ())
            is_best = figure(value) == best and source.series is not None
            yield Cell(figure(value), ends, is_best)
