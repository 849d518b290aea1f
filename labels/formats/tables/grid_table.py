"""A table with a header row, as a spreadsheet has: CSV or XLSX."""

from collections.abc import Sequence

from labels.formats.export_columns import looks_exported
from labels.formats.tables.csv_layout import Header
from labels.formats.tables.table import Block, Table
from labels.formats.tables.tool_headers import told_apart
from labels.formats.values import display
from labels.rules.enums import name_key

TOTALS = ("total", "totals", "grand total", "sum")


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
        for place, name in enumerate(told_apart(self.as_typed(self.header)), 1):
            if self.find(name if name.strip() else f"column {place}"):
                self.faults.stop(row, "two columns have this name. Rename one.", name)
            if name.strip():
                self.add_column(name, row)
            else:
                self.add_unnamed_column(place, row)

    def as_typed(self, cells: Sequence[str]) -> Sequence[str]:
        """Without any mark that the export added."""
        return cells

    def repeats_header(self, row: int, cells: Sequence[object]) -> bool:
        if is_repeat := cells == self.header and len(cells) > 1:
            self.note_once("header", f"Repeats of the header were skipped, first row {row}.")
        return is_repeat

    def block_of(self, rows: list[int], records: Sequence[Sequence[object]]) -> Block:
        if name_key(display(records[-1][0])).rstrip(":") in TOTALS:
            sentence = f"Row {rows[-1]} looks like a row of totals, but was read like the others."
            self.note_once("totals", sentence)
        columns = map(self.as_typed, zip(*records, strict=True))
        return Block(rows, dict(zip(self.names, columns, strict=True)))
