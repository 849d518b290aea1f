"""What JSON and JSON Lines share: decoding with every digit, and an item's fields under `data`."""

import json
import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from labels.formats.export_columns import column_for, looks_exported
from labels.formats.faults import quote
from labels.formats.limits import MAX_NESTING
from labels.formats.schema.profile import NUMBER_KINDS
from labels.formats.tables.record_table import JsonObject, RecordRow, RecordTable
from labels.formats.tables.text_table import TextTable
from labels.formats.values import NUMBER_OR_NONE_TYPES, TOO_DEEP, RawNumber
from labels.rules.enums import FieldKind, name_key
from labels.rules.numerals import read_amount

_UNSTORABLE_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")


class BadValue(Exception):
    pass


def _without_repeats(pairs: list[tuple[str, object]]) -> JsonObject:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise BadValue(f"the key {quote(name)} comes twice.")
    return record


# Unlike msgspec, this takes NaN and half emoji, which Python writes, and sees a repeated key.
_standard_decoder = json.JSONDecoder(
    parse_float=RawNumber,
    parse_constant=lambda _: None,
    object_pairs_hook=_without_repeats,
    strict=False,
)


def decode_at(text: str, start: int) -> tuple[Any, int]:
    """Decode the value that starts here, and give it with its end."""
    try:
        return _standard_decoder.raw_decode(text, start)
    except json.JSONDecodeError:
        raise
    except RecursionError:
        raise BadValue(TOO_DEEP) from None
    except ValueError:
        raise BadValue("a number has too many digits. Put it in quotes.") from None


class JsonTable(RecordTable, TextTable):
    @abstractmethod
    def objects(self) -> Iterator[RecordRow]:
        """Read the objects as the file has them, with any `data` still nested."""

    def records(self) -> Iterator[RecordRow]:
        is_first = True
        for row, record, size in self.objects():
            if not record:
                continue
            has_data = isinstance(record.get("data"), dict)
            if is_first:
                self.is_export, is_first = has_data and self.nests_its_fields(record), False
            yield row, _flat(record) if has_data and self.is_export else record, size

    def require_in_each_row(self, kinds: Mapping[str, FieldKind]) -> None:
        """Refuse rows that lack one of these fields. A program gives null for a missing value."""
        for row, record, _ in self.objects():
            own = record.get("data") if self.nests_its_fields(record) else None
            pairs = own.items() if isinstance(own, dict) else record.items()
            values = {name_key(name): value for name, value in pairs}
            for name, kind in kinds.items():
                if name_key(name) not in values:
                    self.faults.add(row, "the model needs this. If it is missing, give null.", name)
                elif kind in NUMBER_KINDS and not _is_number_or_none(values[name_key(name)]):
                    self.faults.add(row, "this must be a number.", name)
        self.faults.check()

    def nests_its_fields(self, record: JsonObject) -> bool:
        return looks_exported(record)

    def checked(self, row: int, record: JsonObject, text: str) -> JsonObject:
        """Make the record fit to be stored. Its text shows quickly whether it already is."""
        if text.count("[") + text.count("{") > MAX_NESTING or _UNSTORABLE_ESCAPE.search(text):
            return dict(self.storable(row, record))
        return record


def _is_number_or_none(value: object) -> bool:
    return bool(read_amount(value)) if type(value) is str else type(value) in NUMBER_OR_NONE_TYPES


def _flat(record: JsonObject) -> JsonObject:
    """Flatten an exported item to the columns that it has in an exported CSV."""
    data: JsonObject = record.pop("data")
    return record | {column_for(name): value for name, value in data.items()} if record else data
