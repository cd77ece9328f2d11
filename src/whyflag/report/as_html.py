"""A scan as one web page that needs no script and no network."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO, NamedTuple

from markupsafe import Markup

from whyflag.batch.results import Result, Tally
from whyflag.decision import UNREADABLE_SCRIPT, Decision, Evidence
from whyflag.report.formats import ScanInfo, in_groups
from whyflag.report.page import cut, environment

# Browsers lay out only the open sections, which keeps a page of a large scan quick.
_SECTION_ROWS = 500
_SECTION_BYTES = 2_000_000


class _Section(NamedTuple):
    first: int
    articles: Markup
    tally: Tally


def encode(results: Sequence[Result], info: ScanInfo) -> bytes:
    """A line for each row: what the totals need of it, and its article."""
    names = {"pieces": _pieces, "unreadable": UNREADABLE_SCRIPT}
    template: Any = environment().get_template("scan_row.html").make_module(names)
    lines = []
    for result in results:
        label, warned = None, False
        if isinstance(result.outcome, Decision):
            label, warned = result.outcome.label, UNREADABLE_SCRIPT in result.outcome.warnings
        lines.append(json.dumps([label, warned, template.row(result, info)]) + "\n")
    return "".join(lines).encode()


def assemble(pieces: Iterable[bytes], out: BinaryIO, info: ScanInfo) -> None:
    total = Tally()
    sections = _sections((line for piece in pieces for line in piece.splitlines()), total)
    page = environment().get_template("scan.html")
    for text in page.generate(info=info, sections=sections, total=total):
        out.write(text.encode())


def _sections(lines: Iterable[bytes], total: Tally) -> Iterator[_Section]:
    """Each section's count is added to `total`."""
    for group in in_groups(lines, _SECTION_ROWS, _SECTION_BYTES):
        labels, warned, articles = zip(*map(json.loads, group), strict=True)
        tally = Tally(unreadable=sum(warned), bad_rows=labels.count(None))
        tally.labels.update(label for label in labels if label is not None)
        yield _Section(total.rows + 1, Markup("".join(articles)), tally)
        total.merge(tally)


def _pieces(text: str, evidence: list[Evidence]) -> Iterator[tuple[str, Evidence | None]]:
    for piece, at in cut(text, [(span.start, span.end) for span in evidence]):
        yield piece, None if at is None else evidence[at]
