"""An audit as one self-contained web page."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from markupsafe import Markup

from whyflag.report.page import figure, percent, render
from whyflag.report.plots import Bar, bars
from whyflag.studies.audit.rates import LEAST_TEXTS, Json
from whyflag.studies.audit.slurs import mask_slur
from whyflag.studies.audit.summary import summary_rows

TOP = 20
# Colours 0 and 1 stand for the two models.
_IDENTIFIER, _OTHER_WORD = 3, 7
_NO_LEANING = Markup('<p class="quiet">None of these terms raises the score.</p>')
_WRITE: dict[str, Callable[[float], str]] = {
    "rate": percent,
    "auc": figure,
    "shift": lambda shift: f"{100 * shift:+z.1f}",
}


def audit_page(result: Json) -> str:
    return render(
        "audit.html",
        probes=result["probes"],
        models=result["models"],
        summary=summary_rows(result),
        plots=_plots,
        leaning_plots=_leaning_plots,
        mask_slur=mask_slur,
        top=TOP,
        least_texts=LEAST_TEXTS,
    )


def _plots(
    by_model: Sequence[Mapping[str, Json]],
    key: str,
    title: str,
    *,
    within: str | None = None,
    lowest_first: bool = False,
    most: int | None = None,
) -> list[Markup]:
    """A plot for each model, all with the same rows and axis; or no plots, if no row has a value.

    Each row's `key` is drawn, found `within` one of its parts if that is named.
    """
    tables = [
        {name: row[within] if within else row for name, row in table.items()} for table in by_model
    ]
    names = [name for name in tables[0] if all(each[name][key] is not None for each in tables)]
    if not names:
        return []
    names.sort(key=lambda name: sum(each[name][key] for each in tables), reverse=not lowest_first)
    rows = [
        [Bar(name, table[name][key], _interval(table[name]), series) for name in names[:most]]
        for series, table in enumerate(tables)
    ]
    return _on_one_axis(rows, title=title, show=_WRITE[key])


def _leaning_plots(by_model: Sequence[Sequence[Json]]) -> list[Markup]:
    def bar(row: Json) -> Bar:
        change = f" ({row['rank_change']:+})" if "rank_change" in row else ""
        mark, series = ("◆ ", _IDENTIFIER) if row["identifier"] else ("", _OTHER_WORD)
        return Bar(mark + mask_slur(row["term"]) + change, row["score"], series=series)

    rows = [[bar(row) for row in ranked[:TOP] if row["score"] > 0] for ranked in by_model]
    drawn = _on_one_axis(rows, title="Mean SOC score (log odds)", show=lambda v: figure(v, 2))
    return [plot if some else _NO_LEANING for plot, some in zip(drawn, rows, strict=True)]


def _interval(row: Json) -> list[float] | None:
    interval: list[float] | None = row["interval"]
    return None if interval is None or None in interval else interval


def _on_one_axis(by_model: Sequence[Sequence[Bar]], **options: Any) -> list[Markup]:
    values = [v for rows in by_model for bar in rows for v in (bar.value, *(bar.interval or ()))]
    low, high = min(values, default=0), max(values, default=0)
    return [bars(rows, least=low, most=high, **options) for rows in by_model]
