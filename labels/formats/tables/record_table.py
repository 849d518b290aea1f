"""A table whose rows are objects, each with keys of its own."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

from labels.formats.blocks import in_blocks
from labels.formats.tables.table import Block, Table
from labels.formats.tables.tool_headers import disambiguate

JsonObject = dict[str, Any]
# A row's number, object and size. A named tuple would take a tenth of the time to read a file.
RecordRow = tuple[int, JsonObject, int]


class RecordTable(Table):
    typed = True

    @abstractmethod
    def records(self) -> Iterator[RecordRow]:
        """Read the objects that are not empty, from the start."""

    def blocks(self) -> Iterator[Block]:
        keys: dict[str, str] = {}
        for block in in_blocks(self.records(), size_of=itemgetter(2)):
            for row, record, _ in block:
                if not record.keys() <= keys.keys():
                    self._add_columns(row, record, keys)
            rows, records = [each[0] for each in block], [each[1] for each in block]
            columns: dict[str, Sequence[object]] = {}
            for name in dict.fromkeys(chain.from_iterable(records)):
                key, cells = keys[name], [record.get(name) for record in records]
                if key in columns:
                    cells = self._merge(rows, name, columns[key], cells)
                columns[key] = cells
            yield Block(rows, columns)

    def _add_columns(self, row: int, record: JsonObject, keys: dict[str, str]) -> None:
        for place, (name, column) in enumerate(zip(record, disambiguate(record), strict=True), 1):
            if name not in keys:
                keys[name] = self.add_column(column, row, place)

    def _merge(
        self, rows: list[int], name: str, cells: Sequence[object], others: Sequence[object]
    ) -> list[object]:
        """Merge two columns whose names differ only in case or spaces."""
        merged = []
        for row, cell, other in zip(rows, cells, others, strict=True):
            if cell is not None and other is not None:
                self.faults.add(row, "two keys have this name but for case or spaces.", name)
            merged.append(other if cell is None else cell)
        return merged
