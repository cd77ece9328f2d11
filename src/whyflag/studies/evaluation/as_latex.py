"""An evaluation as LaTeX tables, for `\\input` in a document that loads booktabs and graphicx."""

from anyascii import anyascii

from whyflag.studies.evaluation.study import Evaluation
from whyflag.studies.evaluation.tables import (
    HIGHER,
    LOWER,
    Cell,
    Table,
    heading,
    notes,
    tables,
    terms,
)

_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, these would be read as arguments of the line break before it.
    "[": "{[}",
    "*": "{*}",
}
_ARROWS = {HIGHER: r" $\uparrow$", LOWER: r" $\downarrow$", 0: ""}


def to_latex(evaluation: Evaluation) -> str:
    said = " ".join([*terms(evaluation), *(f"{name}: {note}" for name, note in notes(evaluation))])
    parts = (_table(table, heading(evaluation), said) for table in tables(evaluation))
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}", *parts])


def escape(text: str) -> str:
    """Plain ASCII, which every TeX engine can set."""
    plain = " ".join(anyascii(text).split())
    return "".join(_ESCAPES.get(sign, sign) for sign in plain if sign.isprintable())


def _table(table: Table, corpus: str, said: str) -> str:
    rows = []
    for row in table.rows:
        name = escape(", ".join(filter(None, [row.name, row.detail])))
        rows.append(_line([name, *map(_value, row.cells)]))
        if any(cell.ends for cell in row.cells):
            rows.append(_line(["", *map(_interval, row.cells)]))
    titles = (escape(column.title) + _ARROWS[column.better] for column in table.columns)
    lines = [
        r"\begin{table}[htbp]",
        r"\centering",
        rf"\caption{{{escape(f'{table.section}, {table.title} ({corpus}). {said}')}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{l{'r' * len(table.columns)}}}",
        r"\toprule",
        _line(["System", *titles]),
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _value(cell: Cell) -> str:
    text = cell.text.replace("-", "$-$").replace("–", "--")
    return rf"\textbf{{{text}}}" if cell.best else text


def _interval(cell: Cell) -> str:
    return rf"{{\scriptsize ${cell.interval()}$}}" if cell.ends else ""


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
