"""JSON Lines: one object to a line."""

import json
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from labels.formats.blocks import RowBlocks, in_blocks
from labels.formats.export_columns import LabelRow
from labels.formats.filetypes.json_format import JsonListTable
from labels.formats.filetypes.json_table import BadValue, JsonTable, decode_at
from labels.formats.limits import MAX_NESTING
from labels.formats.options import FileOptions
from labels.formats.source import FileSource
from labels.formats.tables.record_table import JsonObject, RecordRow
from labels.formats.values import decode_literals

_ONE_A_LINE = 'Each line must be one whole object, such as {"id": "1", "text": "…"}.'


def read(source: FileSource, options: FileOptions, classes: Sequence[str]) -> JsonTable:
    """Read JSON Lines or, since people mix up the two endings, a JSON list."""
    table = JsonlTable(source, options, classes)
    is_list = next(table.read_text(by_line=False), "").lstrip().startswith(("[", "{\n", "{\r"))
    return JsonListTable(source, options, classes) if is_list else table


class JsonlTable(JsonTable):
    def objects(self) -> Iterator[RecordRow]:
        # A file that starts wrong is of another form, and every line would be a fault.
        is_started = False
        for row, line in enumerate(self.read_text(), 1):
            try:
                record = self._parse(row, line)
            except BadValue as error:
                (self.faults.add if is_started else self.faults.stop)(row, str(error))
                continue
            if record:
                is_started = True
                yield row, record, len(line)

    def _parse(self, row: int, line: str) -> JsonObject | None:
        # msgspec is faster, but only a flat object cannot hide a repeated key from it.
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
        if not line:
            return None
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
_Line = msgspec.defstruct("_Line", LabelRow._fields)
_encode_lines = msgspec.json.Encoder().encode_lines


def write_labels(rows: Iterable[LabelRow]) -> Iterator[bytes]:
    for block in in_blocks(rows):
        yield _encode_lines([_Line(*row[:-1], msgspec.Raw(row.data)) for row in block])


def write(names: Sequence[str], blocks: RowBlocks) -> Iterator[bytes]:
    for block in blocks:
        yield _encode_lines([dict(zip(names, row, strict=True)) for row in block])
