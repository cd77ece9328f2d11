"""Finds an xlsx sheet's formulas that have no saved value. Calamine reads them as empty cells."""

import re
from io import BufferedIOBase
from posixpath import join
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

# A formula whose saved value is the empty text is marked t="str".
_UNSAVED = re.compile(
    rb'<c r="([A-Z]{1,3})(\d{1,7})"(?![^<>]*t="str")[^<>]*><f\b[^<>]*(?:/>|>[^<]*</f>)'
    rb"(?:<v ?/>|<v></v>)?</c>"
)
_BLOCK_BYTES = 1 << 20
# Excel allows 8,192 characters in a formula.
_CELL_BYTES = 1 << 16
_LAST_ROW = 1 << 20


def unsaved_formulas(stream: BufferedIOBase, sheet: str, column: int) -> set[int]:
    """The numbers of the rows that have one in the column, which counts from 0."""
    rows: set[int] = set()
    try:
        with ZipFile(stream) as archive, archive.open(_sheet_path(archive, sheet)) as xml:
            text = b""
            while block := xml.read(_BLOCK_BYTES):
                text = text[-_CELL_BYTES:] + block
                if b"<f" in text:
                    rows |= {int(n) for name, n in _UNSAVED.findall(text) if _index(name) == column}
    except (BadZipFile, KeyError, ElementTree.ParseError):
        pass  # A workbook of another kind.
    return {row for row in rows if row <= _LAST_ROW}


def _sheet_path(archive: ZipFile, sheet: str) -> str:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {link.get("Id"): link.attrib["Target"] for link in links}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    ids = {
        each.get("name"): value
        for each in sheets
        for key, value in each.items()
        if key.endswith("}id")
    }
    return join("xl", paths[ids[sheet]]).lstrip("/")


def _index(letters: bytes) -> int:
    """0 for column A, 26 for AA."""
    return sum((letter - ord("@")) * 26**n for n, letter in enumerate(reversed(letters))) - 1
