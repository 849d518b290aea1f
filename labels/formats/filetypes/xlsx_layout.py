"""What a sheet's XML says and openpyxl's streaming reader leaves out."""

from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, iterparse

from openpyxl.utils import coordinate_to_tuple, range_boundaries
from openpyxl.xml.constants import SHEET_MAIN_NS

from labels.formats.limits import MAX_COLUMNS

_COLUMN, _ROW, _MERGE, _FORMULA, _VALUE = (
    f"{{{SHEET_MAIN_NS}}}{name}" for name in ("col", "row", "mergeCell", "f", "v")
)
Rows = Iterator[tuple[int, list[object]]]


class Merge(NamedTuple):
    first_row: int
    last_row: int
    column: int


class SheetLayout:
    """Columns count from 0. Rows above the first that is asked for are passed over."""

    def __init__(self, xml: IO[bytes], first_row: int, *, awaits_computing: bool) -> None:
        self.hidden_columns: set[int] = set()
        self._merges: list[Merge] = []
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
                    self._merges.append(Merge(top, bottom, left - 1))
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
        """Each row that a merged cell covers gets its value."""
        waiting = sorted(self._merges, reverse=True)
        covering: dict[int, tuple[int, object]] = {}
        for row, cells in rows:
            while waiting and waiting[-1].first_row <= row:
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
