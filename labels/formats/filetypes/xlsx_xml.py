"""Reading a workbook's XML, for what openpyxl's streaming reader leaves out or cannot hold."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO
from xml.etree.ElementTree import Element, iterparse

from openpyxl.utils import coordinate_to_tuple, range_boundaries
from openpyxl.xml.constants import SHEET_MAIN_NS

from labels.formats.blocks import chunks_of
from labels.formats.faults import BadFile, quote
from labels.formats.limits import MAX_COLUMNS, MAX_ROW_CHARACTERS, MAX_WORKBOOK_TEXT

_COLUMN, _ROW, _MERGE, _FORMULA, _VALUE = (
    f"{{{SHEET_MAIN_NS}}}{name}" for name in ("col", "row", "mergeCell", "f", "v")
)
Rows = Iterator[tuple[int, list[object]]]
# Styles and the like are parsed whole, which takes many times their size.
_MOST_OTHER_XML = 20_000_000
_ROW_TOO_LONG = f"A row may have {MAX_ROW_CHARACTERS:,} characters, and one has more."
_NEVER_READ = re.compile("pivotcache/|calcchain")
_ROW_START = re.compile(rb"<(?:\w+:)?row")


def check_parts(archive: zipfile.ZipFile) -> None:
    """Refuse a part that would not fit in memory."""
    for part in archive.infolist():
        name = part.filename.lower()
        if not name.endswith((".xml", ".rels")) or _NEVER_READ.search(name):
            continue
        if "worksheets/" in name:
            _check_sheet(archive, part)
        elif part.file_size > (MAX_WORKBOOK_TEXT if "sharedstrings" in name else _MOST_OTHER_XML):
            raise BadFile(f"The workbook's {quote(name)} is too large. Save it as CSV.")


def _check_sheet(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> None:
    row_bytes = 0
    with archive.open(part) as stream:
        for chunk in chunks_of(stream):
            row_bytes = 0 if _ROW_START.search(chunk) else row_bytes + len(chunk)
            if row_bytes > MAX_ROW_CHARACTERS:
                raise BadFile(_ROW_TOO_LONG)


class SheetLayout:
    """A sheet's hidden columns, merged cells and formulas, from a row on. Columns count from 0."""

    def __init__(self, xml: IO[bytes], first_row: int, *, awaits_computing: bool) -> None:
        self.hidden_columns: set[int] = set()
        # Each merged range's first row, last row and column.
        self._merges: list[tuple[int, int, int]] = []
        # For each column, the first formula with no value and the first whose value is 0.
        self._empty: dict[int, int] = {}
        self._zeros: dict[int, int] = {}
        self._computed: set[int] = set()
        self._awaits_computing = awaits_computing
        row = 0
        for _, element in iterparse(xml):
            if element.tag == _ROW:
                row = int(float(element.get("r", row + 1)))
                if row >= first_row and next(element.iter(_FORMULA), None) is not None:
                    self._add_formulas(row, element)
                element.clear()
            elif element.tag == _COLUMN and _is_hidden(element):
                last = min(int(element.attrib["max"]), MAX_COLUMNS)
                self.hidden_columns.update(range(int(element.attrib["min"]) - 1, last))
            elif element.tag == _MERGE:
                left, top, _, bottom = range_boundaries(element.attrib["ref"])
                # A merge in the header says nothing about the rows below it.
                if left and top and bottom and first_row < top < bottom:
                    self._merges.append((top, bottom, left - 1))
                element.clear()

    @property
    def uncomputed(self) -> list[tuple[int, int]]:
        """The row and column of each column's first formula that was never computed.

        Some programs write 0 for each formula, and ask the spreadsheet to compute them all.
        """
        zeros = self._zeros.items() if self._awaits_computing else ()
        rows = {column: row for column, row in zeros if column not in self._computed} | self._empty
        return sorted((row, column) for column, row in rows.items())

    def unmerged(self, rows: Iterable[tuple[int, list[object]]]) -> Rows:
        """Give a merged cell's value to each row that it covers."""
        waiting = sorted(self._merges, reverse=True)
        covering: dict[int, tuple[int, object]] = {}
        for row, cells in rows:
            while waiting and waiting[-1][0] <= row:
                first_row, last_row, column = waiting.pop()
                if first_row == row and column < len(cells):
                    covering[column] = last_row, cells[column]
            for column, (last_row, value) in covering.items():
                if row <= last_row:
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = value
            yield row, cells

    def _add_formulas(self, row: int, cells: Element) -> None:
        column = -1
        for cell in cells:
            column = coordinate_to_tuple(name)[1] - 1 if (name := cell.get("r")) else column + 1
            if cell.find(_FORMULA) is None or cell.get("t", "n") != "n":
                continue
            if not (value := cell.findtext(_VALUE)):
                self._empty.setdefault(column, row)
            elif float(value):
                self._computed.add(column)
            else:
                self._zeros.setdefault(column, row)


def _is_hidden(column: Element) -> bool:
    return column.get("hidden") in ("1", "true") or float(column.get("width", 1)) == 0
