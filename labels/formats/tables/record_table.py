"""A table whose rows are objects, each with keys of its own."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

from labels.formats.blocks import in_blocks
from labels.formats.options import FileOptions
from labels.formats.source import FileSource
from labels.formats.tables.table import Block, Table
from labels.formats.tables.tool_headers import told_apart

Record = dict[str, Any]
# A row's number, object and size. A named tuple would take a tenth of the time to read a file.
Entry = tuple[int, Record, int]


class RecordTable(Table):
    typed = True

    def __init__(self, source: FileSource, options: FileOptions) -> None:
        super().__init__(source, options)
        self._keys: dict[str, str] = {}

    @abstractmethod
    def entries(self) -> Iterator[Entry]:
        """The objects that are not empty, from the start."""

    def blocks(self) -> Iterator[Block]:
        for entries in in_blocks(self.entries(), size_of=itemgetter(2)):
            for row, record, _ in entries:
                if not record.keys() <= self._keys.keys():
                    self._add_columns(row, record)
            yield self._block([each[0] for each in entries], [each[1] for each in entries])

    def _add_columns(self, row: int, record: Record) -> None:
        for place, (name, column) in enumerate(zip(record, told_apart(record), strict=True), 1):
            if not name.strip() and name not in self._keys:
                self._keys[name] = self.add_unnamed_column(place, row)
            elif name not in self._keys:
                self._keys[name] = self.add_column(column, row)

    def _block(self, rows: list[int], records: list[Record]) -> Block:
        names = list(dict.fromkeys(chain.from_iterable(records)))
        columns: dict[str, Sequence[object]] = {}
        for name in names:
            key, cells = self._keys[name], [record.get(name) for record in records]
            columns[key] = self._merge(rows, name, columns[key], cells) if key in columns else cells
        return Block(rows, columns)

    def _merge(
        self, rows: list[int], name: str, cells: Sequence[object], others: Sequence[object]
    ) -> list[object]:
        """One column from two spellings of its name."""
        merged = []
        for row, cell, other in zip(rows, cells, others, strict=True):
            if cell is not None and other is not None:
                self.faults.add(row, "two keys have this name but for case or spaces.", name)
            merged.append(other if cell is None else cell)
        return merged
