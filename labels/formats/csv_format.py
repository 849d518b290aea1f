"""CSV and its relatives with other separators."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

from labels.formats import formulas
from labels.formats.blocks import batched, in_blocks
from labels.formats.csv_layout import Layout, find_layout
from labels.formats.export import PROVENANCE, LabelRow, column_for, looks_exported
from labels.formats.faults import BadFile
from labels.formats.limits import BLOCK_CHARACTERS, BLOCK_ROWS, MAX_ROW_CHARACTERS
from labels.formats.options import FileOptions
from labels.formats.table import Block
from labels.formats.text_table import ROW_TOO_LONG, TextTable
from labels.formats.values import NUMBER_OR_GAP_TYPES, decode_literals, to_texts
from labels.rules.words import name_key

TOTALS = ("total", "totals", "grand total", "sum")

# The module's own limit, which is global, is less than one image.
csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_CHARACTERS))


class CsvTable(TextTable):
    def __init__(self, path: Path, options: FileOptions) -> None:
        super().__init__(path, options)
        self._layout = layout = self._find_layout()
        self._characters_read = 0
        # Spreadsheets save with semicolons where the comma is the decimal mark.
        self.decimal_marks = {",": ".", ";": ""}.get(layout.separator, ".,")
        row, self._header = next(self._rows(), (0, []))
        if not self._header:
            raise BadFile("The file is empty.")
        if layout.header_is_data:
            self.faults.stop(row, "this looks like data. Add a first row that names the columns.")
        if layout.title_row:
            self.note_once("title", f"Row {row} is the header. What stands above it was skipped.")
        while not self._header[-1].strip():
            self._header.pop()
        self.is_export = looks_exported(self._header)
        self._name_columns(row, formulas.unmark(self._header) if self.is_export else self._header)

    def blocks(self) -> Iterator[Block]:
        header, width = self._header, len(self._header)
        rows: list[int] = []
        records: list[list[str]] = []
        block_start = 0
        for row, cells in islice(self._rows(), 1, None):
            if len(cells) != width and not self._trim(row, cells):
                continue
            if cells == header and width > 1:
                self.note_once("header", f"Repeats of the header were skipped, first row {row}.")
                continue
            rows.append(row)
            records.append(cells)
            if len(rows) == BLOCK_ROWS or self._characters_read - block_start > BLOCK_CHARACTERS:
                yield self._block(rows, records)
                rows, records, block_start = [], [], self._characters_read
        if rows:
            yield self._block(rows, records)

    def _find_layout(self) -> Layout:
        options = self.options
        expected = ("id", "item_id", "label", options.id_column, options.label_column)
        head, size = [], 0
        with closing(self.lines()) as lines:
            for line in islice(lines, 500):
                head.append(line)
                if (size := size + len(line)) > BLOCK_CHARACTERS:
                    break
        if head and head[0].startswith(('{"', '[{"')):
            raise BadFile(
                "The file holds JSON. Give it one object a line, and end its name .jsonl."
            )
        usual = "\t" if ".tsv" in self.path.name.lower() else ","
        return find_layout(head, {name_key(name) for name in expected if name}, usual)

    def _name_columns(self, row: int, header: Sequence[str]) -> None:
        for place, name in enumerate(header, 1):
            if not name.strip():
                name = f"column {place}"
                self.unnamed.add(name)
            if self.find(name):
                self.faults.stop(row, "two columns have this name. Rename one.", name)
            self.add_column(name, row)

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """The header and all below it, each with the line on which it starts."""
        layout = self._layout
        row = layout.header_row
        self._characters_read = row_start = 0

        def measured_lines() -> Iterator[str]:
            for line in islice(self.lines(), layout.header_row - 1, None):
                self._characters_read += len(line)
                if self._characters_read - row_start > MAX_ROW_CHARACTERS:
                    self.faults.stop(row, f"{ROW_TOO_LONG} Is a quote left open?")
                yield line

        reader = csv.reader(
            measured_lines(),
            delimiter=layout.separator,
            skipinitialspace=layout.spaced,
            strict=True,
        )
        try:
            for cells in reader:
                if cells and (cells[0].strip() or any(map(str.strip, cells))):
                    yield row, cells
                row, row_start = layout.header_row + reader.line_num, self._characters_read
        except csv.Error:
            self.faults.stop(
                row,
                "a quote opens here and does not close at the end of its cell. "
                'Put the whole cell in quotes, and write each quote inside it twice ("").',
            )

    def _trim(self, row: int, cells: list[str]) -> bool:
        """Drop empty cells past the last column. Any other misfit may have shifted the values."""
        width, separator = len(self._header), self._layout.separator
        if len(cells) > width and not any(map(str.strip, cells[width:])):
            del cells[width:]
            return True
        if len(cells) > width:
            advice = f"Name every column, and put quotes around a cell that holds {separator!r}."
        else:
            advice = f"Keep the {separator!r} of an empty cell, and put line breaks in quotes."
        count = "1 cell" if len(cells) == 1 else f"{len(cells)} cells"
        self.faults.add(row, f"has {count}, but the header has {width}. {advice}")
        return False

    def _block(self, rows: list[int], records: list[list[str]]) -> Block:
        columns: Iterable[Sequence[str]] = zip(*records, strict=True)
        if name_key(records[-1][0]).rstrip(":") in TOTALS:
            sentence = f"Row {rows[-1]} looks like a row of totals, but was read like the others."
            self.note_once("totals", sentence)
        if self.is_export:
            columns = map(formulas.unmark, columns)
        return Block(rows, dict(zip(self.names, columns, strict=True)))


def write_labels(field_names: Sequence[str], rows: Iterable[LabelRow]) -> Iterator[bytes]:
    yield _encode([formulas.mark([*PROVENANCE, *map(column_for, field_names)])])
    for block in in_blocks(rows):
        *columns, data = zip(*block, strict=True)
        items = map(decode_literals, data)
        columns += zip(*[tuple(map(item.get, field_names)) for item in items], strict=True)
        yield _encode(zip(*map(_safe_texts, columns), strict=True))


def write_rows(names: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    yield _encode([formulas.mark(names)])
    for block in batched(rows):
        yield _encode(zip(*map(_safe_texts, zip(*block, strict=True)), strict=True))


def _safe_texts(cells: Sequence[object]) -> Sequence[str]:
    texts = to_texts(cells)
    return texts if set(map(type, cells)) <= NUMBER_OR_GAP_TYPES else formulas.mark(texts)


def _encode(rows: Iterable[Sequence[str]]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue().encode()
