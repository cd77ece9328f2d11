"""Self-contained web pages, which need no script and no network.

A report's template extends `base.html` and fills its blocks: `title`, `header`, `main`, `style`.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from whyflag.report.controls import show_controls

MISSING = "–"


def render(template: str, /, **values: Any) -> str:
    """The page from a template in `report/templates`. Every value is escaped."""
    return environment().get_template(template).render(**values)


def escaping_environment(package: str) -> Environment:
    """For the templates of any package. It escapes every value, and an unknown name is an error."""
    return Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


@cache
def environment() -> Environment:
    pages = escaping_environment("whyflag.report")
    pages.filters |= {
        "plain": show_controls,
        "figure": figure,
        "percent": percent,
        "thousands": "{:,}".format,
        "pieces": pieces,
    }
    return pages


def figure(value: float | None, digits: int = 3) -> str:
    if value is None or value != value:
        return MISSING
    return f"{value:z.{digits}f}"


def percent(share: float | None, digits: int = 1) -> str:
    return MISSING if share is None or share != share else f"{100 * share:z.{digits}f} %"


def pieces(text: str, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[str, bool]]:
    """The whole text once, cut at the edges of the spans, and whether each piece is in one."""
    return ((piece, at is not None) for piece, at in cut(text, sorted(spans)))


def cut(text: str, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[str, int | None]]:
    """As `pieces`, for spans in text order: with each piece, the number of its span."""
    text, shown = show_controls(text), 0
    for at, (start, end) in enumerate(spans):
        if end > shown:
            yield text[shown:start], None
            yield text[max(shown, start) : end], at
            shown = end
    yield text[shown:], None
