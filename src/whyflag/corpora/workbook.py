"""Excel and OpenDocument workbooks."""

import logging
from collections.abc import Iterator, Sequence
from io import BufferedIOBase
from itertools import chain, repeat

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from whyflag.corpora.columns import ColumnError, Columns, find_header, locate
from whyflag.corpora.formulas import unsaved_formulas
from whyflag.corpora.rows import TEXT, RawRow, as_text
from whyflag.errors import InputError

logger = logging.getLogger(__name__)

_UNSAVED = (
    "the post is a formula with no saved value; open the workbook in a spreadsheet and save it"
)


def read_workbook(stream: BufferedIOBase, columns: Columns) -> Iterator[RawRow]:
    """Read the first visible sheet that has the wanted columns."""
    try:
        workbook = CalamineWorkbook.from_filelike(stream)
        sheets = workbook.sheets_metadata
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        refusals = []
        for index, name in enumerate(names):
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            rows: Sequence[Sequence[object]] = sheet.to_python(
                skip_empty_area=False, preserve_errors=True
            )
            top = find_header(([as_text(cell) for cell in row] for row in rows), columns)
            if top is None:
                continue
            try:
                positions = locate([as_text(cell) for cell in rows[top]], columns)
            except ColumnError as error:
                refusals.append(ColumnError(f"in sheet {name!r} {error}"))
                continue
            if later := names[index + 1 :]:
                logger.warning("reading sheet %r only, not %s", name, ", ".join(map(repr, later)))
            unsaved = unsaved_formulas(stream, name, positions[TEXT])
            # Calamine leaves out the last rows if they seem empty.
            dropped = repeat([""] * len(rows[top]), max(unsaved, default=0) - len(rows))
            for number, row in enumerate(chain(rows[top + 1 :], dropped), top + 2):
                if number in unsaved or any(as_text(cell).strip() for cell in row):
                    cells = {key: row[at] for key, at in positions.items()}
                    yield _raw_row(f"sheet {name!r}, row {number}", cells, number in unsaved)
            return
    except CalamineError as error:
        raise InputError(
            f"cannot be read as a workbook ({str(error)!r}); "
            "save it again as .xlsx, without a password"
        ) from error
    if refusals:
        raise refusals[0]


def _raw_row(place: str, cells: dict[str, object], unsaved: bool) -> RawRow:
    texts = {
        key: cell.value if isinstance(cell, CellError) else as_text(cell)
        for key, cell in cells.items()
    }
    if isinstance(cells[TEXT], CellError):
        problem = f"the post is the error {texts[TEXT]}; format the cell as text and enter it again"
        return RawRow(place, texts, problem)
    return RawRow(place, texts, _UNSAVED if unsaved else None)
