"""Reading Parquet, a few rows at a time."""

import base64
import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from labels.formats.export_columns import looks_exported
from labels.formats.filetypes.json_table import BadValue, decode_at
from labels.formats.images.pictures import BadImage, NotAnImage, as_data_uri
from labels.formats.limits import BLOCK_CHARACTERS, BLOCK_ROWS, MAX_ROW_CHARACTERS
from labels.formats.tables.table import Block, Table
from labels.formats.tables.text_table import ROW_TOO_LONG
from labels.formats.values import RawNumber
from labels.rules.enums import name_key

_PANDAS_INDEX = "__index_level_0__"


class ParquetTable(Table):
    typed = True

    def read_header(self) -> None:
        with self._open() as file:
            names = file.schema_arrow.names
            self._features = _features_with_classes(file.schema_arrow.metadata or {})
        for key, feature in self._features.items():
            self.declared_classes[key] = list(map(str, _class_names(_element_of(feature))))
        self.is_export = looks_exported(names)
        self.add_header(self.storable(1, names), 1)
        if index := self.find(_PANDAS_INDEX):
            self.hide_reasons[index] = "is a pandas index"

    def blocks(self) -> Iterator[Block]:
        with self._open() as file:
            start, unpacked = 1, 0
            at_once = max(1, min(BLOCK_ROWS, BLOCK_CHARACTERS // (self._widest_row(file) + 1)))
            for batch in file.iter_batches(at_once, use_threads=False):
                self.source.check_unpacked(unpacked := unpacked + batch.nbytes)
                rows = list(range(start, start := start + batch.num_rows))
                pairs = zip(self.names, batch.columns, strict=True)
                block = Block(rows, {key: self._cells(rows, key, array) for key, array in pairs})
                if all(None in cells for cells in block.columns.values()):
                    block = _without_empty_rows(block)
                if block.rows:
                    yield block

    def _widest_row(self, file: Any) -> int:
        """Estimate how many bytes a row unpacks to, before any is unpacked."""
        widest = total = 0
        texts = [each.path for each in file.schema if each.physical_type == "BYTE_ARRAY"]
        with self._open(read_dictionary=texts) as coded:
            for number in range(file.num_row_groups):
                group = file.metadata.row_group(number)
                values = sum(group.column(at).num_values for at in range(group.num_columns))
                self.source.check_unpacked(total := total + group.total_byte_size)
                width = (group.total_byte_size + 8 * values) // max(group.num_rows, 1)
                if width > MAX_ROW_CHARACTERS:
                    self.faults.stop(1, ROW_TOO_LONG)
                # A long text is stored once, however many rows repeat it.
                first = next(coded.iter_batches(1, [number], use_threads=False), None)
                repeated = sum(map(_longest_text, first.columns)) if first else 0
                widest = max(widest, width + repeated // 20)
        return widest

    @contextmanager
    def _open(self, **options: Any) -> Iterator[Any]:
        with self.source.on_disk() as stream:
            try:
                yield pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False, **options)
            except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
                raise self.source.damaged("Parquet", error) from None

    def _cells(self, rows: list[int], key: str, array: Any) -> list[Any]:
        if pa.types.is_dictionary(array.type):
            array = array.dictionary_decode()
        kind = array.type
        if pa.types.is_floating(kind):
            return [_whole_or_finite(cell) for cell in _as_float64(array, pa.float64()).to_pylist()]
        if _is_list_of_floats(kind):
            return list(_as_float64(array, pa.large_list(pa.float64())).to_pylist())
        if pa.types.is_timestamp(kind):
            array = array.cast(pa.timestamp("us", kind.tz), safe=False)
        cells: list[Any] = array.to_pylist()
        feature = self._features.get(key)
        is_plain = pa.types.is_integer(kind) or pa.types.is_boolean(kind) or _is_plain_text(array)
        if is_plain and not feature:
            return cells
        for at, cell in enumerate(cells):
            read_bytes = partial(self._read_bytes, rows[at], key)
            try:
                value = decode_at(cell, 0)[0] if isinstance(kind, pa.JsonType) and cell else cell
                cells[at] = self.storable(rows[at], _as_json(_named(value, feature), read_bytes))
            except (BadValue, BadImage, ValueError) as error:
                self.faults.stop(rows[at], str(error), self.names[key])
        return cells

    def _read_bytes(self, row: int, key: str, content: bytes) -> str:
        if b"\0" not in content:
            with suppress(UnicodeDecodeError):
                return content.decode()
        try:
            return as_data_uri(content, partial(self.note_first, f"in row {row}"))
        except NotAnImage:
            self.hide_reasons.setdefault(key, f"has bytes that are no text or image (row {row})")
            return base64.b64encode(content).decode()


def _features_with_classes(metadata: dict[bytes, bytes]) -> dict[str, Any]:
    """Find the columns in which Hugging Face stores a class as its place in a list of names."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        features = json.loads(metadata[b"huggingface"])["info"]["features"].items()
        return {name_key(name): each for name, each in features if "ClassLabel" in str(each)}
    return {}


def _element_of(feature: Any) -> Any:
    """Give the feature of a list's elements, in either of the ways to declare a list."""
    if isinstance(feature, list) and feature:
        return feature[0]
    return feature.get("feature", feature) if isinstance(feature, dict) else feature


def _class_names(feature: Any) -> list[object]:
    is_label = isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
    names = feature.get("names") if is_label else None
    return names if isinstance(names, list) else []


def _named(value: object, feature: Any) -> object:
    """Replace each class's code with its name. A code of -1 is no label."""
    if not feature:
        return value
    element = _element_of(feature)
    if isinstance(value, list):
        return [_named(part, element) for part in value]
    if isinstance(value, dict) and isinstance(element, dict):
        return {name: _named(part, element.get(name)) for name, part in value.items()}
    if type(value) is not int or not (names := _class_names(feature)):
        return value
    if value >= len(names):
        raise BadValue(f"{value} is no class's code. The file lists {len(names)}, from 0.")
    return names[value] if value >= 0 else None


def _longest_text(array: Any) -> int:
    if pa.types.is_dictionary(array.type):
        return int(pc.max(pc.binary_length(array.dictionary)).as_py() or 0)
    if pa.types.is_struct(array.type):
        return sum(map(_longest_text, array.flatten()))
    return _longest_text(array.values) if hasattr(array, "values") else 0


def _as_float64(array: Any, wide: Any) -> Any:
    """Cast through text, so that a float32's 0.1 does not become 0.10000000149."""
    is_list = pa.types.is_large_list(wide)
    if pa.types.is_float64(array.type.value_type if is_list else array.type):
        return array
    return array.cast(pa.large_list(pa.string()) if is_list else pa.string()).cast(wide)


def _whole_or_finite(cell: float | None) -> float | None:
    """Restore whole numbers, such as ids, which pandas makes floats beside missing values."""
    if cell is None or not math.isfinite(cell):
        return None
    return int(cell) if cell.is_integer() and abs(cell) <= 2**53 else cell


def _is_list_of_floats(kind: Any) -> bool:
    lists = (pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list)
    return any(is_list(kind) for is_list in lists) and pa.types.is_floating(kind.value_type)


def _is_plain_text(array: Any) -> bool:
    return (
        (pa.types.is_string(array.type) or pa.types.is_large_string(array.type))
        and array.nbytes <= MAX_ROW_CHARACTERS
        and not pc.any(pc.match_substring(array, "\0")).as_py()
    )


def _as_json(value: object, read_bytes: Callable[[bytes], str]) -> object:
    if isinstance(value, str) and len(value) > MAX_ROW_CHARACTERS:
        raise BadValue(ROW_TOO_LONG)
    if value is None or isinstance(value, str | int | float | RawNumber):
        return value
    if isinstance(value, dict) and value.keys() == {"bytes", "path"}:
        # An image, as Hugging Face's datasets store one.
        return _as_json(value["bytes"] or value["path"], read_bytes)
    if isinstance(value, dict):
        return {name: _as_json(part, read_bytes) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(part, read_bytes) for part in value]
    if isinstance(value, bytes):
        return _as_json(read_bytes(value), read_bytes)
    return RawNumber(f"{value:f}") if isinstance(value, Decimal) else str(value)


def _without_empty_rows(block: Block) -> Block:
    cells = zip(*block.columns.values(), strict=True)
    return block.only([at for at, row in enumerate(cells) if row.count(None) < len(row)])
