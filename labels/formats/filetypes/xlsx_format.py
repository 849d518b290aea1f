"""Reading Excel workbooks. Cells of text are understood as a CSV's are."""

import datetime
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

import openpyxl

from labels.formats.faults import BadFile, listing, quote
from labels.formats.filetypes.xlsx_codes import as_code
from labels.formats.filetypes.xlsx_xml import Rows, SheetLayout, check_parts
from labels.formats.limits import MAX_SHEET_ROWS
from labels.formats.tables.block_cache import BlockCache
from labels.formats.tables.grid_table import GridRow, GridTable
from labels.formats.tables.sniffing import SAMPLE_ROWS, Header, TextRow, find_header
from labels.formats.tables.table import Block
from labels.formats.values import display, to_texts
from labels.rules.enums import name_key

# XML cannot hold these characters, so Excel spells them out. openpyxl leaves them so.
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)
_ASKS_FOR_COMPUTING = re.compile(rb"""fullCalcOnLoad=["'](1|true)""")
_UNCOMPUTED = (
    "the formula has not been computed. Open the workbook in a spreadsheet, "
    "let it compute all formulas, and save it."
)

warnings.filterwarnings("ignore", module="openpyxl")


class XlsxTable(GridTable):
    decimal_marks = ".,"

    def read_header(self) -> None:
        # The archive closes its file once nothing refers to it, and rows are read later.
        self._archive = archive = self.source.as_zip()
        with self._reading():
            check_parts(archive)
            stream: Any = archive.fp
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        sheet, header, rows = self._choose(book.worksheets)
        # openpyxl takes this request for granted where a workbook does not make it.
        books = [name for name in archive.namelist() if name.endswith("workbook.xml")]
        with self._reading(), sheet._get_source() as xml:
            asks = any(_ASKS_FOR_COMPUTING.search(archive.read(name)) for name in books)
            layout = SheetLayout(xml, header.row, awaits_computing=asks)
        names = to_texts(next(rows)[1])
        for row, column in layout.uncomputed:
            self.faults.add(row, _UNCOMPUTED, "".join(names[column : column + 1]) or None)
        self.faults.check()
        self.take_header(header, names)
        self._cache = BlockCache(self.blocks_of(self._data_rows(rows, layout)))
        self.hidden_columns |= {
            key for at, key in enumerate(self.names) if at in layout.hidden_columns
        }

    def blocks(self) -> Iterator[Block]:
        return iter(self._cache)

    def _choose(self, sheets: Sequence[Any]) -> tuple[Any, Header, Rows]:
        """Choose the first sheet with an id or a label, or else the first with anything."""
        names = [sheet.title for sheet in sheets]
        if wanted := self.options.sheet:
            sheets = [sheet for sheet in sheets if name_key(sheet.title) == name_key(wanted)]
            if not sheets:
                raise BadFile(f"The file has no sheet {quote(wanted)}. It has {listing(names)}.")
        filled: dict[str, tuple[Any, Header, Rows]] = {}
        for sheet in sheets:
            rows = self._rows(sheet)
            is_candidate = wanted or sheet.sheet_state == "visible"
            if is_candidate and (head := list(islice(rows, SAMPLE_ROWS))):
                width = max(len(cells) for _, cells in head)
                texts = [TextRow(row, list(to_texts(_padded(cells, width)))) for row, cells in head]
                header = find_header(texts, self.expected_columns)
                rows = chain([each for each in head if each[0] >= header.row], rows)
                filled[sheet.title] = sheet, header, rows
        if not filled:
            raise BadFile("The file is empty.")
        chosen = max(filled, key=lambda name: filled[name][1].is_known)
        if others := [name for name in filled if name != chosen]:
            advice = f"To import {listing(others)}, name it with --sheet."
            self.note_once("sheet", f"Only the sheet {quote(chosen)} was read. {advice}")
        return filled[chosen]

    def _rows(self, sheet: Any) -> Rows:
        # Some writers state a size that is too small, and openpyxl would stop there.
        sheet.reset_dimensions()
        with self._reading():
            for row, stored in enumerate(sheet.iter_rows(), 1):
                if row > MAX_SHEET_ROWS:
                    self.faults.stop(row, f"a sheet may have {MAX_SHEET_ROWS:,} rows.")
                cells = [self._cell(row, cell) for cell in stored]
                while cells and not display(cells[-1]).strip():
                    cells.pop()
                if cells:
                    yield row, cells

    def _cell(self, row: int, cell: Any) -> object:
        value: object = cell.value
        if isinstance(value, str) and "_x" in value:
            return self.storable(row, _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value))
        if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
            value = int(value)
        if type(value) is int and cell.has_style:
            return as_code(value, cell.number_format)
        if value is None or isinstance(value, str | int | float):
            return "" if value is None else value
        is_date = isinstance(value, datetime.datetime) and value.time() == datetime.time()
        return str(value)[:10] if is_date else str(value)

    def _data_rows(self, rows: Rows, layout: SheetLayout) -> Iterator[GridRow]:
        for row, cells in layout.unmerged(rows):
            for at in range(len(self.names), len(cells)):
                key = self.add_column("", row, at + 1)
                if at in layout.hidden_columns:
                    self.hidden_columns.add(key)
            if not self.repeats_header(row, cells):
                size = sum(len(cell) for cell in cells if type(cell) is str)
                yield row, _padded(cells, len(self.names)), size

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except BadFile:
            raise
        except Exception as error:  # openpyxl raises many types on damaged files.
            raise self.source.damaged("an Excel workbook", error) from None


def _padded(cells: list[object], width: int) -> list[object]:
    return [*cells, *[""] * (width - len(cells))]
