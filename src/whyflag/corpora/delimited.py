"""CSV and TSV, read so that a stray quote costs one row and not the rows after it."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, tee

from whyflag.corpora.columns import Columns, find_header, has_column, locate
from whyflag.corpora.decoding import MAX_ROW_CHARS
from whyflag.corpora.rows import ID, TEXT, TOO_LONG, RawRow

_DELIMITERS = "\t;,|"
_MAX_HEADER_CHARS = 100_000
_BAD_QUOTE = 'a quote is stray or unclosed; put the cell in quotes and write each " in it as ""'


def read_delimited(lines: Iterable[str], columns: Columns) -> Iterator[RawRow]:
    # The default of 128 kB would refuse posts that are within our own limit.
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_CHARS))
    top, body = tee(lines)
    skipped = find_header((_headings(line, columns) for line in top), columns)
    del top  # Or `tee` would keep every line for it.
    if skipped is None:
        return
    numbered = enumerate(body, 1)
    header_line = next(line for number, line in numbered if number > skipped)
    delimiter, header = split_header(header_line, columns)
    # A spreadsheet's heading can hold a line break.
    while header_line.count('"') % 2 and header[-1].endswith("\n"):
        _, more = next(numbered, (0, '"'))
        header_line += more if len(header_line) < _MAX_HEADER_CHARS else '"'
        header = _split_loosely(header_line, delimiter)
    spaced = 0 < header_line.count(f"{delimiter} ") == len(header) - 1
    yield from _Table(numbered, delimiter, header, locate(header, columns), spaced=spaced).rows()


def split_header(line: str, columns: Columns) -> tuple[str, list[str]]:
    """The delimiter that makes the best header of a line, and the names that it gives."""
    line = line[:_MAX_HEADER_CHARS]
    splits = [(delimiter, _split_loosely(line, delimiter)) for delimiter in _DELIMITERS]
    return max(splits, key=lambda split: (has_column(split[1], columns[TEXT]), len(split[1])))


def _headings(line: str, columns: Columns) -> list[str]:
    """A top line's cells, keeping a title such as "Posts, January" in one piece."""
    delimiter, names = split_header(line, columns)
    is_prose = delimiter == "," and 0 < line.count(", ") == len(names) - 1
    is_header = has_column(names, columns[TEXT]) and has_column(names, columns[ID])
    return [line] if is_prose and not is_header else names


def _split_loosely(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) or [""]
    except csv.Error:
        return line.split(delimiter)


class _Table:
    """The rows below a header. Lines that a broken row took are given back and read afresh."""

    def __init__(
        self,
        lines: Iterator[tuple[int, str]],
        delimiter: str,
        header: list[str],
        positions: dict[str, int],
        *,
        spaced: bool,
    ) -> None:
        self._spaced = spaced
        self._lines = lines
        self._given_back: deque[tuple[int, str]] = deque()
        # With one column there is no delimiter: a comma is part of the post.
        self._delimiter = delimiter if len(header) > 1 else "\udc00"
        self._positions = positions
        self._named = max(
            index for index, name in enumerate(header, 1) if name.strip() or index == 1
        )
        self._width = len(header)

    def rows(self) -> Iterator[RawRow]:
        while entry := self._next_line():
            number, line = entry
            # Spreadsheets write an empty row as bare delimiters; old DOS tools end with Ctrl-Z.
            if line.strip(f"{self._delimiter} \r\n\x1a"):
                cells, problem = self._read_row(line)
                if problem or self._width == 1 or any(cells):
                    yield RawRow(f"line {number}", self._pick(cells, problem), problem)

    def _next_line(self) -> tuple[int, str] | None:
        return self._given_back.popleft() if self._given_back else next(self._lines, None)

    def _read_row(self, line: str) -> tuple[list[str], str | None]:
        plain = line.rstrip("\r\n").split(self._delimiter)
        if len(line) > MAX_ROW_CHARS:
            return plain, TOO_LONG
        if '"' not in line and not self._spaced:
            return plain, self._ragged(plain)
        taken: list[tuple[int, str]] = []
        source = chain([line], self._continuation(taken))
        reader = csv.reader(
            source, delimiter=self._delimiter, skipinitialspace=self._spaced, strict=True
        )
        try:
            cells = next(reader)
        except csv.Error:
            pass
        else:
            problem = self._ragged(cells)
            if not taken or not self._ran_over_rows(plain, [line for _, line in taken], problem):
                extent = f"up to line {taken[-1][0]}, " if taken else ""
                return cells, problem and extent + problem
        self._given_back.extendleft(reversed(taken))
        # Many programs write TSV with no quoting at all.
        if self._delimiter == "\t" and not self._ragged(plain):
            return plain, None
        return _split_loosely(line.rstrip("\r\n"), self._delimiter), _BAD_QUOTE

    def _continuation(self, taken: list[tuple[int, str]]) -> Iterator[str]:
        size = 0
        while size <= MAX_ROW_CHARS and (entry := self._next_line()):
            taken.append(entry)
            size += len(entry[1])
            yield entry[1]

    def _ran_over_rows(self, first: list[str], lines: list[str], problem: str | None) -> bool:
        """Whether the lines between two quotes are rows of their own, not a post's line breaks."""
        rows = [line.split(self._delimiter) for line in lines if line.strip()]
        whole = [len(row) == self._width for row in rows]
        if problem:
            return any(full and '"' not in row[0] for full, row in zip(whole, rows, strict=True))
        # Two stray quotes can pair up into valid CSV. Ids like this row's give that away.
        at = self._positions.get(ID, 0)
        if not all(whole) or len(first) != self._width or at == self._positions[TEXT]:
            return False
        shapes = {re.sub(r"\d+", "0", row[at].strip()) for row in [first, *rows]}
        enough = len(rows) > 1 or self._delimiter == "\t"
        return enough and len(shapes) == 1 and "0" in shapes.pop()

    def _ragged(self, cells: list[str]) -> str | None:
        if self._named <= len(cells) <= self._width:
            return None
        # A delimiter that ends the row is harmless, unless it could be a comma inside the post
        # that has pushed an empty last cell along.
        spare = cells[self._width :]
        after_text = cells[self._positions[TEXT] + 1 :]
        if spare and not "".join(after_text + spare).strip():
            return None
        return (
            f"the header has {self._width} columns but this row has {len(cells)}; add the missing "
            f"cells, or put quotes around a cell that holds {self._delimiter!r} or a line break"
        )

    def _pick(self, cells: list[str], problem: str | None) -> dict[str, str]:
        # In a broken row only the cells before the post are still under their headings.
        sound = min(len(cells), self._positions[TEXT]) if problem else len(cells)
        return {key: cells[index] for key, index in self._positions.items() if index < sound}
