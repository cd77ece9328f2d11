"""A scan as CSV, safe to open in a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from typing import BinaryIO

from whyflag.batch.results import Result
from whyflag.corpora.rows import BadRow
from whyflag.report.controls import show_controls
from whyflag.report.formats import ScanInfo, pass_on

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+")


def encode(results: Sequence[Result], info: ScanInfo) -> bytes:
    header = _header(info)
    return _lines([cells.get(name, "") for name in header] for cells in map(_cells, results))


def assemble(pieces: Iterable[bytes], out: BinaryIO, info: ScanInfo) -> None:
    out.write(_lines([_header(info)]))
    pass_on(pieces, out)


def _header(info: ScanInfo) -> list[str]:
    return [
        *("id", "label", "flagged", *(f"score_{label}" for label in info.labels)),
        *("targets", "evidence", "spans", "rules", "reason", "model", "warnings", "error", "text"),
        *(["file"] if info.names_files else []),
    ]


def _lines(rows: Iterable[Iterable[str]]) -> bytes:
    text = io.StringIO()
    # Unquoted, a cell would split at `;` in a European Excel, and its tail could be a formula.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(as_cell, row) for row in rows)
    return text.getvalue().encode()


def _cells(result: Result) -> dict[str, str]:
    decision = result.outcome
    if isinstance(decision, BadRow):
        return {**decision.to_dict(), "file": result.file}
    return {
        "id": decision.id or "",
        "label": decision.label,
        "flagged": json.dumps(decision.flagged),
        **{f"score_{label}": str(score) for label, score in decision.scores.items()},
        "targets": "; ".join(decision.targets),
        "evidence": "; ".join(span.text for span in decision.evidence),
        "spans": json.dumps([[span.start, span.end] for span in decision.evidence]),
        "rules": "; ".join(decision.rules),
        "reason": decision.reason,
        "model": decision.model,
        "warnings": "; ".join(decision.warnings),
        "text": result.text,
        "file": result.file,
    }


def as_cell(cell: str) -> str:
    """Text that a spreadsheet will show, and not run."""
    is_formula = _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell)
    return show_controls(f"'{cell}" if is_formula else cell)
