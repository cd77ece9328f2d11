"""An evaluation for the terminal."""

from textwrap import fill

from whyflag.report.controls import show_controls
from whyflag.report.table import format_table
from whyflag.studies.evaluation.study import Evaluation
from whyflag.studies.evaluation.tables import LOWER, Table, heading, notes, tables, terms

_WIDTH = 100


def to_text(evaluation: Evaluation) -> str:
    said = [*terms(evaluation), *(f"{name}: {note}" for name, note in notes(evaluation))]
    head = "\n".join([heading(evaluation), *(fill(each, _WIDTH) for each in said)])
    return show_controls("\n\n".join([head, *map(_table, tables(evaluation))])) + "\n"


def _table(table: Table) -> str:
    shown = [at for at, column in enumerate(table.columns) if not column.minor]
    columns = (table.columns[at] for at in shown)
    lines = [["", *(each.title + (" ↓" if each.better == LOWER else "") for each in columns)]]
    for row in table.rows:
        values = [row.cells[at].text for at in shown]
        intervals = [row.cells[at].interval(2) for at in shown]
        if any(intervals):
            lines += [[row.name, *values], [row.detail, *intervals]]
        else:
            lines.append([": ".join(filter(None, [row.name, row.detail])), *values])
    return f"{table.section}, {table.title}\n{format_table(lines)}"
