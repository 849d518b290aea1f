"""CSV and its relatives with other separators."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from itertools import islice

from labels.formats.blocks import RowBlocks, in_blocks
from labels.formats.export_columns import looks_exported, looks_like_reviews
from labels.formats.faults import BadFile
from labels.formats.filetypes import formulas
from labels.formats.limits import MAX_ROW_CHARACTERS
from labels.formats.tables.grid_table import GridRow, GridTable
from labels.formats.tables.sniffing import find_dialect
from labels.formats.tables.table import Block
from labels.formats.tables.text_table import ROW_TOO_LONG, TextTable
from labels.formats.tables.tool_headers import optional_last_columns
from labels.formats.values import NUMBER_OR_NONE_TYPES, to_texts

_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')

# The module's own limit, which is global, is less than one image.
csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_CHARACTERS))


class CsvTable(GridTable, TextTable):
    def read_header(self) -> None:
        with closing(self.read_text()) as lines:
            head: list[str] = next(in_blocks(lines, 500, len), [])
        if head and head[0].startswith(('{"', '[{"')):
            raise BadFile("The file holds JSON. End its name .json or .jsonl.")
        usual = "\t" if self.source.ends_with(".tsv") else ","
        self._dialect = dialect = find_dialect(head, self.expected_columns, usual)
        # Spreadsheets save with semicolons where the comma is the decimal mark.
        self.decimal_marks = {",": ".", ";": ""}.get(dialect.separator, ".,")
        _, cells, _ = next(self._rows(), (0, [], 0))
        if not cells:
            raise BadFile("The file is empty.")
        self._is_ours = looks_exported(cells) or looks_like_reviews(cells)
        self.take_header(dialect.header, cells)
        self._optional_cells = optional_last_columns(self.header)

    def blocks(self) -> Iterator[Block]:
        header, width = self.header, len(self.header)
        return self.blocks_of(
            (row, cells, size)
            for row, cells, size in islice(self._rows(), 1, None)
            if (len(cells) == width or self._fit(row, cells))
            and not (cells == header and self.repeats_header(row, cells))
        )

    def as_typed(self, cells: Sequence[str]) -> Sequence[str]:
        return formulas.unmark(cells) if self._is_ours else cells

    @cached_property
    def _is_unquoted(self) -> bool:
        """Whether a quote is a character like any other, as in many tab-separated files.

        There, each line is a whole row, and some cell starts with a quote that does not end it.
        """
        if self._dialect.separator != "\t":
            return False
        widths, has_stray = set(), False
        for line in filter(str.strip, islice(self.read_text(), self._dialect.header.row - 1, None)):
            widths.add(line.count("\t"))
            cells = line.rstrip("\r\n").split("\t") if '"' in line else ()
            has_stray |= any(cell[:1] == '"' and not _QUOTED.fullmatch(cell) for cell in cells)
        return has_stray and len(widths) == 1 and widths != {0}

    def _rows(self) -> Iterator[GridRow]:
        """Read the header and the rows below it, each with the line on which it starts."""
        dialect = self._dialect
        row, size = dialect.header.row, 0

        def measured_lines() -> Iterator[str]:
            nonlocal size
            for line in islice(self.read_text(), dialect.header.row - 1, None):
                if (size := size + len(line)) > MAX_ROW_CHARACTERS:
                    self.faults.stop(row, f"{ROW_TOO_LONG} Is a quote left open?")
                yield line

        reader = csv.reader(
            measured_lines(),
            delimiter=dialect.separator,
            skipinitialspace=dialect.spaced,
            strict=True,
            quoting=csv.QUOTE_NONE if self._is_unquoted else csv.QUOTE_MINIMAL,
        )
        try:
            for cells in reader:
                if cells and (cells[0].strip() or any(map(str.strip, cells))):
                    yield row, cells, size
                row, size = dialect.header.row + reader.line_num, 0
        except csv.Error:
            self.faults.stop(
                row,
                "a quote opens here and does not close at the end of its cell. "
                'Put the whole cell in quotes, and write each quote inside it twice ("").',
            )

    def _fit(self, row: int, cells: list[str]) -> bool:
        """Fit the row to the header, or report it, since its values may have shifted."""
        width, separator = len(self.header), self._dialect.separator
        if 0 < width - len(cells) <= self._optional_cells:
            cells += [""] * (width - len(cells))
            return True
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


def write(names: Sequence[str], blocks: RowBlocks) -> Iterator[bytes]:
    yield _encode([formulas.mark(names)])
    for block in blocks:
        yield _encode(zip(*map(_safe_texts, zip(*block, strict=True)), strict=True))


def _safe_texts(cells: Sequence[object]) -> Sequence[str]:
    texts = to_texts(cells)
    return texts if set(map(type, cells)) <= NUMBER_OR_NONE_TYPES else formulas.mark(texts)


def _encode(rows: Iterable[Sequence[str]]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue().encode()
