"""JSON Lines: one object to a line."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched

import msgspec

from labels.formats.blocks import in_blocks
from labels.formats.export_columns import PROVENANCE, LabelRow
from labels.formats.filetypes.json_format import JsonListTable
from labels.formats.filetypes.json_table import BadValue, JsonTable, decode_at
from labels.formats.limits import BLOCK_ROWS, MAX_NESTING
from labels.formats.options import FileOptions
from labels.formats.source import FileSource
from labels.formats.tables.record_table import Entry, Record
from labels.formats.values import decode_literals

_ONE_A_LINE = 'Each line must be one whole object, such as {"id": "1", "text": "…"}.'


def read(source: FileSource, options: FileOptions) -> JsonTable:
    """People mix up the two endings, and the first characters say which form it is."""
    table = JsonlTable(source, options)
    start = next(table.stretches(), "").lstrip()
    return JsonListTable(source, options) if start.startswith(("[", "{\n", "{\r")) else table


class JsonlTable(JsonTable):
    def objects(self) -> Iterator[Entry]:
        # A file that starts wrong is of another form, and every line would be a fault.
        is_started = False
        for row, line in enumerate(self.lines(), 1):
            try:
                record = self._parse(row, line)
            except BadValue as error:
                (self.faults.add if is_started else self.faults.stop)(row, str(error))
                continue
            if record:
                is_started = True
                yield row, record, len(line)

    def _parse(self, row: int, line: str) -> Record | None:
        try:
            record = decode_literals(line)
        except ValueError, msgspec.DecodeError, RecursionError:
            pass
        else:
            is_flat = line.count('":') <= len(record) and line.count("[") < MAX_NESTING
            if is_flat and "\\u0000" not in line:
                return record
        # Files that were joined end to end have a byte-order mark at each seam.
        line = line.removeprefix("\ufeff").strip()
        return self._parse_carefully(row, line) if line else None

    def _parse_carefully(self, row: int, line: str) -> Record:
        try:
            record, end = decode_at(line, 0)
            if end < len(line):
                raise json.JSONDecodeError("Extra data", line, end)
        except json.JSONDecodeError as error:
            cause = f"not valid JSON at character {error.pos + 1} ({error.msg})."
            raise BadValue(f"{cause} {_ONE_A_LINE}") from None
        if not isinstance(record, dict):
            raise BadValue(f"not a JSON object. {_ONE_A_LINE}")
        return self.checked(row, record, line)


# A struct encodes several times as fast as a dict that must first be built.
_Line = msgspec.defstruct("_Line", [*PROVENANCE, "data"])


def write_labels(field_names: Sequence[str], rows: Iterable[LabelRow]) -> Iterator[bytes]:
    encoder = msgspec.json.Encoder()
    for block in in_blocks(rows):
        yield encoder.encode_lines([_Line(*row[:-1], msgspec.Raw(row.data)) for row in block])


def write_rows(names: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    encoder = msgspec.json.Encoder()
    for block in batched(rows, BLOCK_ROWS):
        yield encoder.encode_lines([dict(zip(names, row, strict=True)) for row in block])
