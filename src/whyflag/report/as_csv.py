"""A scan as CSV, safe to open in a spreadsheet."""

import codecs
import csv
import json
import re
from collections.abc import Iterable
from typing import BinaryIO

from whyflag.batch.results import Result
from whyflag.corpora.rows import BadRow
from whyflag.report.controls import show_controls
from whyflag.report.formats import ScanInfo

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+")


def write(chunks: Iterable[list[Result]], out: BinaryIO, info: ScanInfo) -> None:
    header = [
        *("id", "label", "flagged", *(f"score_{label}" for label in info.labels)),
        *("targets", "evidence", "spans", "rules", "reason", "model", "warnings", "error", "text"),
        *(["file"] if info.names_files else []),
    ]
    # Unquoted, a cell would split at `;` in a European Excel, and its tail could be a formula.
    writer = csv.writer(codecs.getwriter("utf-8")(out), quoting=csv.QUOTE_ALL)
    writer.writerow(map(_as_text, header))
    for chunk in chunks:
        for cells in map(_cells, chunk):
            writer.writerow(_as_text(cells.get(name, "")) for name in header)
        out.flush()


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


def _as_text(cell: str) -> str:
    is_formula = _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell)
    return show_controls(f"'{cell}" if is_formula else cell)
