"""JSON Lines: one object to a line."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from labels.formats.blocks import batched, in_blocks
from labels.formats.export import PROVENANCE, LabelRow, column_for, looks_exported
from labels.formats.faults import quote
from labels.formats.limits import BLOCK_CHARACTERS, BLOCK_ROWS, MAX_NESTING
from labels.formats.options import FileOptions
from labels.formats.table import Block
from labels.formats.text_table import TextTable
from labels.formats.values import Numeral, decode_literals

Record = dict[str, Any]

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_UNSTORABLE_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_ONE_A_LINE = 'Each line must be one whole object, such as {"id": "1", "text": "…"}.'
_TOO_DEEP = f"values may be nested {MAX_NESTING} deep."


class _BadLine(Exception):
    pass


def _without_repeats(pairs: list[tuple[str, object]]) -> Record:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise _BadLine(f"the key {quote(name)} comes twice.")
    return record


# Unlike msgspec, this takes NaN and half emoji, which Python writes, and sees a repeated key.
_careful = json.JSONDecoder(
    parse_float=Numeral,
    parse_constant=lambda _: None,
    object_pairs_hook=_without_repeats,
    strict=False,
)


class JsonlTable(TextTable):
    typed = True

    def __init__(self, path: Path, options: FileOptions) -> None:
        super().__init__(path, options)
        self._keys: dict[str, str] = {}

    def blocks(self) -> Iterator[Block]:
        rows: list[int] = []
        records: list[Record] = []
        size = 0
        for row, line in enumerate(self.lines(), 1):
            try:
                record = self._parse(row, line)
            except _BadLine as error:
                # A file that starts wrong is of another form, and every line would be a fault.
                (self.faults.add if self._keys else self.faults.stop)(row, str(error))
                continue
            if not record:
                continue
            if not self._keys:
                self.is_export = looks_exported(record) and isinstance(record.get("data"), dict)
            if self.is_export and isinstance(record.get("data"), dict):
                record = self._flatten(record)
            if not record.keys() <= self._keys.keys():
                self._add_columns(row, record)
            rows.append(row)
            records.append(record)
            size += len(line)
            if len(rows) == BLOCK_ROWS or size > BLOCK_CHARACTERS:
                yield self._block(rows, records)
                rows, records, size = [], [], 0
        if rows:
            yield self._block(rows, records)

    def _parse(self, row: int, line: str) -> Record | None:
        try:
            record = decode_literals(line)
        except (ValueError, msgspec.DecodeError, RecursionError):
            pass
        else:
            is_flat = line.count('":') <= len(record) and line.count("[") < MAX_NESTING
            if is_flat and "\\u0000" not in line:
                return record
        # Files that were joined end to end have a byte-order mark at each seam.
        line = line.removeprefix("\ufeff").rstrip()
        return self._parse_carefully(row, line) if line else None

    def _parse_carefully(self, row: int, line: str) -> Record:
        try:
            record = _careful.decode(line)
        except json.JSONDecodeError as error:
            cause = f"not valid JSON at character {error.pos + 1} ({error.msg})."
            raise _BadLine(f"{cause} {_ONE_A_LINE}") from None
        except RecursionError:
            raise _BadLine(_TOO_DEEP) from None
        except ValueError:
            raise _BadLine("a number has too many digits. Put it in quotes.") from None
        if not isinstance(record, dict):
            raise _BadLine(f"not a JSON object. {_ONE_A_LINE}")
        if line.count("[") + line.count("{") > MAX_NESTING or _UNSTORABLE_ESCAPE.search(line):
            return dict(self._storable(row, record, depth=0))
        return record

    def _storable(self, row: int, value: Any, depth: int) -> Any:
        if isinstance(value, str):
            value, replaced = _UNSTORABLE.subn("\ufffd", value)
            if replaced:
                self.note_replacement(row)
        elif isinstance(value, list | dict) and depth > MAX_NESTING:
            raise _BadLine(_TOO_DEEP)
        elif isinstance(value, list):
            return [self._storable(row, part, depth + 1) for part in value]
        elif isinstance(value, dict):
            return {
                self._storable(row, name, depth): self._storable(row, part, depth + 1)
                for name, part in value.items()
            }
        return value

    def _flatten(self, record: Record) -> Record:
        """An exported item with the columns that it has in an exported CSV."""
        data = record.pop("data")
        return record | {column_for(name): value for name, value in data.items()}

    def _add_columns(self, row: int, record: Record) -> None:
        for place, name in enumerate(record, 1):
            if not name.strip() and name not in self._keys:
                self._keys[name] = self.add_column(f"column {place}", row)
                self.unnamed.add(self._keys[name])
            elif name not in self._keys:
                self._keys[name] = self.add_column(name, row)

    def _block(self, rows: list[int], records: list[Record]) -> Block:
        names = list(dict.fromkeys(chain.from_iterable(records)))
        cells_by_name = zip(*[tuple(map(record.get, names)) for record in records], strict=True)
        columns: dict[str, Sequence[object]] = {}
        for name, cells in zip(names, cells_by_name, strict=True):
            key = self._keys[name]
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


# A struct encodes several times as fast as a dict that must first be built.
_Line = msgspec.defstruct("_Line", [*PROVENANCE, "data"])


def write_labels(field_names: Sequence[str], rows: Iterable[LabelRow]) -> Iterator[bytes]:
    encoder = msgspec.json.Encoder()
    for block in in_blocks(rows):
        yield encoder.encode_lines([_Line(*row[:-1], msgspec.Raw(row.data)) for row in block])


def write_rows(names: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    encoder = msgspec.json.Encoder()
    for block in batched(rows):
        yield encoder.encode_lines([dict(zip(names, row, strict=True)) for row in block])
