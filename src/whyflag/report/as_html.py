"""A scan as one web page that needs no script and no network."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO

from jinja2 import Environment, PackageLoader, StrictUndefined

from whyflag.batch.results import Result, Tally
from whyflag.corpora.rows import BadRow
from whyflag.decision import UNREADABLE_SCRIPT, Evidence
from whyflag.report.controls import show_controls
from whyflag.report.formats import ScanInfo

# Browsers lay out only the open sections, which keeps a page of a large scan quick.
_SECTION_ROWS = 500
_SECTION_CHARS = 2_000_000


def write(chunks: Iterable[list[Result]], out: BinaryIO, info: ScanInfo) -> None:
    environment = Environment(
        loader=PackageLoader("whyflag.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["plain"] = show_controls
    environment.tests["bad_row"] = lambda outcome: isinstance(outcome, BadRow)
    total = Tally()
    page = environment.get_template("scan.html").generate(
        info=info,
        sections=_sections(chain.from_iterable(chunks), total),
        total=total,
        pieces=_pieces,
        unreadable=UNREADABLE_SCRIPT,
    )
    while parts := list(islice(page, 1000)):
        out.write("".join(parts).encode())


def _sections(results: Iterator[Result], total: Tally) -> Iterator[tuple[int, list[Result], Tally]]:
    """Each section's first row number, its rows and their count, which is added to `total`."""
    while section := list(_one_section(results)):
        first, tally = total.scored + total.bad_rows + 1, Tally()
        tally.add(section)
        total.add(section)
        yield first, section, tally


def _one_section(results: Iterator[Result]) -> Iterator[Result]:
    chars = 0
    for result in islice(results, _SECTION_ROWS):
        yield result
        if (chars := chars + len(result.text)) > _SECTION_CHARS:
            return


def _pieces(text: str, evidence: list[Evidence]) -> Iterator[tuple[str, Evidence | None]]:
    """The whole text once, cut at the edges of its evidence."""
    text, shown = show_controls(text), 0
    for span in evidence:
        if span.end > shown:
            yield text[shown : span.start], None
            yield text[max(shown, span.start) : span.end], span
            shown = span.end
    yield text[shown:], None
