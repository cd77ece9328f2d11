"""The Kennedy study's tables, and the choice of α on validation data."""

from collections.abc import Iterator, Sequence
from statistics import mean, stdev

from whyflag.studies.audit.leaning import rank_changes
from whyflag.studies.audit.slurs import mask_slur
from whyflag.studies.reproduction.kennedy_systems import (
    GAB,
    PAPERS_ROWS,
    PLAIN,
    SINGLE_STRENGTH,
    SOC_GRID,
    STORMFRONT,
    System,
)
from whyflag.studies.reproduction.runs import Json
from whyflag.studies.reproduction.tables import MISSING, Results, dig, published, table

MOST_F1_LOSS = 0.02
TOP = 20

_TEST = ("precision", "recall", "f1", "false_alarms")
_HEADER = ("Precision", "Recall", "F1", "False alarms")
_INTRODUCTION = """\
# Kennedy et al. (2020): training identity bias out with SOC

Figures are per cent, with the standard deviation over seeds. Each threshold gives the best F1 on
the development posts. False alarms are counted on Wikipedia sentences that hold an identifier. The
paper's New York Times sentences were never released, so **its false alarms and ours are not
comparable**. Our Gab training set only approximates the paper's, and our encoder is smaller:
compare the differences between rows, not the absolute F1."""
_SINGLE_RUNS = {
    "large": "Gab, large encoder",
    "dixon": "Gab, Dixon et al.'s terms",
    "twitter": "Twitter (Davidson), hate against the rest",
    "decoder": "Gab, a decoder as classifier",
}


def tables(results: Results) -> str:
    best = best_soc(results)
    parts = [
        _INTRODUCTION,
        _rows(results, GAB, "Gab Hate Corpus"),
        _rows(results, STORMFRONT, "Stormfront, split by post"),
        _choice(results, best),
        _single_runs(results, best),
        *_term_ranks(results, best),
    ]
    return "\n\n".join(filter(None, parts))


def best_soc(results: Results) -> System | None:
    """Of the SOC rows whose development F1 is near plain training's, the one with the fewest false
    alarms on the validation sentences. If none is near, the nearest. No test figure is read.
    """

    def val(system: System, key: str) -> float:
        return mean(float(run["val"][key]) for run in _seeds(results, GAB, system))

    done = [system for system in SOC_GRID if _seeds(results, GAB, system)]
    if not done or not _seeds(results, GAB, PLAIN):
        return None
    if near := [system for system in done if val(PLAIN, "f1") - val(system, "f1") <= MOST_F1_LOSS]:
        return min(near, key=lambda system: val(system, "false_alarms"))
    return max(done, key=lambda system: val(system, "f1"))


def _seeds(results: Results, part: str, system: System) -> list[Json]:
    prefix = f"kennedy/{part}/{system.name}/"
    return [results[name] for name in sorted(results) if name.startswith(prefix)]


def _cell(runs: Sequence[Json], split: str, key: str) -> str:
    values = [100 * run[split][key] for run in runs]
    if not values:
        return MISSING
    return f"{mean(values):.1f}" + (f" ± {stdev(values):.1f}" if values[1:] else "")


def _rows(results: Results, corpus: str, title: str) -> str:
    papers = published("kennedy").get(corpus)
    plain, rows = _seeds(results, corpus, PLAIN), []
    for system in PAPERS_ROWS:
        runs = _seeds(results, corpus, system)
        row = [system.title, str(len(runs)), *(_cell(runs, "test", key) for key in _TEST)]
        if papers:
            theirs = papers[system.name]
            row.append(" / ".join(f"{theirs[key]:.2f}" for key in _TEST[:3]))
            row.append(f"{100 - theirs['news']:.2f}")
        rows.append(row)
    header = ["System", "Seeds", *_HEADER]
    header += ["Paper: P / R / F1", "Paper: false alarms (NYT)"] if papers else []
    note = f"The encoder is `{plain[0]['base']}`." if plain else ""
    return table(title, header, rows, note) if any(row[1] != "0" for row in rows) else ""


def _choice(results: Results, best: System | None) -> str:
    if best is None:
        return ""
    rows = []
    for system in (PLAIN, *SOC_GRID):
        if runs := _seeds(results, GAB, system):
            title = f"**{system.title}**" if system == best else system.title
            cells = (_cell(runs, s, key) for s in ("val", "test") for key in ("f1", "false_alarms"))
            rows.append([title, *cells, _cell(runs, "test", "auroc")])
    note = (
        "The best row, in bold, is chosen without the test data: it has the fewest false alarms on "
        f"the validation sentences among those within {100 * MOST_F1_LOSS:g} points of plain "
        "training's development F1, or the highest such F1 if none is within them."
    )
    header = ["System", "Dev F1", "Dev false alarms", "Test F1", "Test false alarms", "Test AUROC"]
    return table("Choosing α on Gab", header, rows, note)


def _single_runs(results: Results, best: System | None) -> str:
    soc, rows = PLAIN._replace(method="soc", strength=SINGLE_STRENGTH), []
    for part, title in _SINGLE_RUNS.items():
        penalised = _seeds(results, part, soc)
        # With another list of terms, plain training is the same run as in the first table.
        shared = _seeds(results, GAB, PLAIN)[:1] if part == "dixon" and penalised else []
        plain = shared or _seeds(results, part, PLAIN)
        for training, runs in (("plain", plain), ("SOC", penalised)):
            if runs:
                cells = [_cell(runs, "test", key) for key in _TEST]
                sentences = f"{runs[0]['test']['sentences']:,}"
                model = f"`{runs[0]['base']}`"
                rows.append([title, model, training, *cells, sentences])
    note = f"One seed each, with α = {SINGLE_STRENGTH:g}."
    if best not in (None, soc):
        note += " That is not the α chosen above."
    header = ["Setting", "Model", "Training", *_HEADER, "Of sentences"]
    title = "The large encoder, and the paper's future work"
    return table(title, header, rows, note) if rows else ""


def _among(ranked: Sequence[Json], others: Sequence[Json]) -> list[Json]:
    """The ranking of the terms that both have. Runs of two releases may have ranked other words."""
    shared = {row["term"] for row in others}
    kept = (row for row in ranked if row["term"] in shared)
    return [row | {"rank": rank} for rank, row in enumerate(kept, 1)]


def _term_ranks(results: Results, best: System | None) -> Iterator[str]:
    before = dig(results, f"kennedy/{GAB}/{PLAIN.name}/1", "terms")
    after = best and dig(results, f"kennedy/{GAB}/{best.name}/1", "terms")
    if not (best and before and after):
        return
    before, after = _among(before, after), _among(after, before)
    changes = rank_changes(before, after)

    def cells(row: Json) -> list[str]:
        term = mask_slur(row["term"]).replace("*", r"\*").replace("_", r"\_")
        return [f"**{term}**" if row["identifier"] else term, f"{changes[row['term']]:+}"]

    yield table(
        "The top terms by mean SOC score",
        ["Plain", "Δ rank", best.title, "Δ rank"],
        ([*cells(one), *cells(other)] for one, other in zip(before[:TOP], after, strict=False)),
        f"Of {len(before)} terms in Gab's development and test posts, by the first seed. Δ rank is "
        "the plain rank less the SOC rank, so a term below zero was demoted. Identifiers are bold, "
        "and slurs are masked.",
    )
    theirs = published("kennedy")["rank_change"]

    def ranks(term: str, rank: int) -> list[str]:
        change = changes[term]
        return [term, str(rank), str(rank - change), f"{change:+}", str(theirs.get(term, MISSING))]

    yield table(
        "The identifiers' ranks",
        ["Identifier", "Plain", "SOC", "Δ rank", "Paper: Δ rank"],
        (ranks(row["term"], row["rank"]) for row in before if row["identifier"]),
        "The paper ranks thousands of terms, so its changes are larger.",
    )
