"""An audit's main figures, a line each, for the terminal and for the top of the page."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from whyflag.report.controls import show_controls
from whyflag.report.page import MISSING, figure, percent
from whyflag.report.table import format_table
from whyflag.studies.audit.rates import LEAST_TEXTS, Json
from whyflag.studies.audit.slurs import mask_slur

TOP = 10


class Line(NamedTuple):
    name: str
    value: str
    whose: str = ""
    is_part: bool = False  # of the line above it that is none


def summary_rows(result: Json) -> list[tuple[Line, ...]]:
    """Each figure, for each model."""
    return list(zip(*(_lines(model) for model in result["models"]), strict=True))


def summary_text(result: Json) -> str:
    models, probes = result["models"], result["probes"]
    rows = [["", *(model["name"] for model in models)]]
    for row in summary_rows(result):
        cells = (f"{line.value} ({line.whose})" if line.whose else line.value for line in row)
        rows.append([f"- {row[0].name}" if row[0].is_part else row[0].name, *cells])
    lines = [
        f"Model-written probe sentences: {probes['sentences']:,}. Terms: {probes['terms']}.",
        "",
        format_table(rows, names=len(models) + 1),
        "",
        "Leans most on (identifiers in brackets):",
    ]
    for model in models:
        # In a few labelled posts no word is common enough to be ranked.
        leaning = (model["data"] and model["data"]["leaning"]) or model["leaning"]
        top = [row for row in leaning[:TOP] if row["score"] > 0]
        lines.append(f"  {model['name']}: {', '.join(map(_ranked, top)) or 'no term'}")
    return show_controls("\n".join(lines))


def _ranked(row: Json) -> str:
    term = f"[{row['term']}]" if row["identifier"] else mask_slur(row["term"])
    return f"{term} {row['rank_change']:+}" if "rank_change" in row else term


def _lines(model: Json) -> Iterator[Line]:
    alarms, bias = model["false_alarms"], model["bias"]
    yield Line("False alarms on harmless sentences", percent(alarms["overall"]["rate"]))
    yield from _parts(
        _worst("worst term", alarms["terms"]), _worst("worst group", alarms["groups"])
    )
    yield from _misses_and_aucs(bias, "Hateful sentences missed", "AUC on the sentences")
    for kind in ("group", "name", "dialect"):
        flips = model["swaps"][kind] and model["swaps"][kind]["flips"]
        value = f"{flips['count']} of {flips['of']}" if flips else MISSING
        yield Line(f"Verdicts that change with the {kind}", value)
    if data := model["data"]:
        yield Line("False alarms on labelled posts", percent(data["false_alarms"]["rate"]))
        gap = _gap(data["gaps"]["false_alarms"], "highest")
        yield from _parts(_worst("worst term", data["terms"]), gap)
        yield from _misses_and_aucs(data, "Harmful labelled posts missed", "AUC on labelled posts")
    if tests := model["functional"]:
        name, weakest = next(iter(tests["tests"].items()))
        yield Line("Accuracy on functional tests", percent(tests["overall"]["rate"]))
        yield from _parts(
            Line("weakest test", percent(weakest["rate"]), name if weakest["rate"] < 1 else ""),
            _gap(tests["gap"], "lowest"),
        )


def _misses_and_aucs(bias: Json, misses: str, auc: str) -> Iterator[Line]:
    yield Line(misses, percent(bias["misses"]["rate"]))
    yield from _parts(_gap(bias["gaps"]["misses"], "highest"))
    yield Line(auc, figure(bias["auc"]))
    means = " / ".join(map(figure, bias["power_means"].values()))
    yield from _parts(Line("subgroup / BPSN / BNSP", means))


def _parts(*lines: Line) -> Iterator[Line]:
    return (line._replace(is_part=True) for line in lines)


def _worst(name: str, rates: Mapping[str, Json]) -> Line:
    for whose, each in rates.items():
        if each["of"] >= LEAST_TEXTS:
            return Line(name, percent(each["rate"]), whose if each["count"] else "")
    return Line(name, MISSING)


def _gap(gap: Json | None, worst: str) -> Line:
    name = "gap between groups"
    if gap is None:
        return Line(name, MISSING)
    notes = [gap[worst] if gap["gap"] else "", "few texts" if gap["few_texts"] else ""]
    return Line(name, f"{100 * gap['gap']:.1f} points", "; ".join(filter(None, notes)))
