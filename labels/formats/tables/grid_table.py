"""A table with a header row, as a spreadsheet has: CSV or XLSX."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from operator import itemgetter
from typing import Any

from labels.formats.blocks import in_blocks
from labels.formats.export_columns import looks_exported
from labels.formats.tables.sniffing import Header
from labels.formats.tables.table import Block, Table
from labels.formats.tables.tool_headers import disambiguate
from labels.formats.values import display
from labels.rules.enums import name_key

TOTALS = ("total", "totals", "grand total", "sum")
# A row's number, its cells and its size.
type GridRow = tuple[int, list[Any], int]


class GridTable(Table):
    header: list[str]

    @property
    def expected_columns(self) -> set[str]:
        names = ("id", "item_id", "label", self.options.id_column, self.options.label_column)
        return {name_key(name) for name in names if name}

    def take_header(self, header: Header, cells: Sequence[str]) -> None:
        row, self.header = header.row, list(cells)
        if header.is_data:
            self.faults.stop(row, "this looks like data. Add a first row that names the columns.")
        if header.has_title:
            self.note_once("title", f"Row {row} is the header. What stands above it was skipped.")
        while not self.header[-1].strip():
            self.header.pop()
        self.is_export = looks_exported(self.header)
        self.add_header(disambiguate(self.as_typed(self.header)), row)

    def as_typed(self, cells: Sequence[str]) -> Sequence[str]:
        """Remove any mark that our export added."""
        return cells

    def repeats_header(self, row: int, cells: Sequence[object]) -> bool:
        if is_repeat := cells == self.header and len(cells) > 1:
            self.note_first(f"row {row}", "Repeats of the header were skipped")
        return is_repeat

    def blocks_of(self, rows: Iterable[GridRow]) -> Iterator[Block]:
        for block in in_blocks(rows, size_of=itemgetter(2)):
            numbers, records = [each[0] for each in block], [each[1] for each in block]
            if name_key(display(records[-1][0])).rstrip(":") in TOTALS:
                finding = "looks like a row of totals, but was read like the others"
                self.note_once("totals", f"Row {numbers[-1]} {finding}.")
            # A sheet can gain a column in any row.
            columns = map(self.as_typed, zip_longest(*records, fillvalue=""))
            yield Block(numbers, dict(zip(self.names, columns, strict=True)))
