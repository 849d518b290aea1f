"""Tables that each name the images of their own folder, as Hugging Face keeps a set's splits."""

import posixpath
from collections.abc import Iterator, Mapping

from labels.formats.faults import listing, naming_file, quote
from labels.formats.images.image_folder import NAMES_NO_IMAGE, ImageIndex
from labels.formats.tables.table import Block, Table


class SplitTables(Table):
    """Joins the tables, given by path. A name that fits several folders' images becomes a path."""

    def __init__(self, images: ImageIndex, tables: Mapping[str, Table]) -> None:
        first = next(iter(tables.values()))
        super().__init__(first.source, first.options, first.classes)
        self._images, self._tables = images, tables
        self.typed = all(each.typed for each in tables.values())
        self.decimal_marks = first.decimal_marks
        for table in tables.values():
            self._take_columns(table)
        if len(tables) > 1:
            self.note_once("splits", f"These were read as one table: {listing(tables, 5)}.")

    def blocks(self) -> Iterator[Block]:
        file_key, rows_before, last_row = None, 0, 0
        for path, table in self._tables.items():
            own = self._images.below(posixpath.dirname(path))
            with naming_file(path):
                key = own.column_in(table) or ""
                file_key = file_key or key
                for block in table.blocks():
                    self._take_columns(table)
                    columns = {name: cells for name, cells in block.columns.items() if name != key}
                    columns[file_key] = self._distinct_names(own, table, block, key)
                    last_row = rows_before + block.rows[-1]
                    yield Block([rows_before + row for row in block.rows], columns)
                table.faults.check()
            rows_before = last_row

    def _take_columns(self, table: Table) -> None:
        for name in table.names.values():
            self.add_column(name, 1)
        self.unnamed |= table.unnamed
        self.hide_reasons |= table.hide_reasons
        self.hidden_columns |= table.hidden_columns
        self.declared_classes |= table.declared_classes
        for note in table.notes:
            self.note_once(note, note)

    def _distinct_names(self, own: ImageIndex, table: Table, block: Block, key: str) -> list[str]:
        names = []
        for row, text in zip(block.rows, block.texts(key), strict=True):
            anywhere = self._images.named(text)
            if not (path := own.named(text) or anywhere):
                table.report(row, key, f"{quote(text)} {NAMES_NO_IMAGE}")
            names.append(text if path == anywhere else path or "")
        table.faults.check()
        return names
