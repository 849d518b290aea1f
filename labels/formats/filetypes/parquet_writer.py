"""Writing Parquet. Each column gets the plainest type that gives all its values back exactly."""

import tempfile
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from labels.formats.blocks import RowBlocks, chunks_of
from labels.formats.export_columns import EMPTY_TYPES
from labels.formats.tables.block_cache import BlockCache
from labels.formats.tables.table import Block
from labels.formats.values import NUMBER_TYPES, encode_json, fits_a_float, to_literals, to_texts

GROUP_BYTES = 16_000_000
_TYPES = {
    str: pa.string(),
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    list: pa.list_(pa.float64()),
}
_AS_FLOATS = {_TYPES[float]: list[float | None], _TYPES[list]: list[list[float] | None]}


def write(names: Sequence[str], blocks: RowBlocks) -> Iterator[bytes]:
    # Only the last row settles the types, so the rows wait on disk.
    cache = BlockCache(
        Block([], dict(zip(names, zip(*rows, strict=True), strict=True))) for rows in blocks
    )
    fitting: dict[str, set[type]] = {}
    for block in cache:
        for name, cells in block.columns.items():
            if filled := [cell for cell in cells if cell is not None]:
                fitting[name] = fitting.get(name, set(_TYPES)) & _types_for(filled)
    schema = pa.schema(
        (name, _plainest(fitting.get(name, {EMPTY_TYPES.get(name, str)}))) for name in names
    )
    with tempfile.TemporaryFile() as file:
        with pq.ParquetWriter(file, schema, compression="zstd") as writer:
            group: list[Any] = []
            for block in cache:
                arrays = [_array(block.columns[field.name], field.type) for field in schema]
                group.append(pa.record_batch(arrays, schema=schema))
                if sum(batch.nbytes for batch in group) > GROUP_BYTES:
                    writer.write_table(pa.Table.from_batches(group))
                    group = []
            writer.write_table(pa.Table.from_batches(group, schema))
        file.seek(0)
        yield from chunks_of(file)


def _types_for(cells: list[Any]) -> set[type]:
    types = set(map(type, cells))
    if types == {int}:
        largest = max(map(abs, cells))
        return {kind for kind, limit in ((int, 2**63), (float, 2**53)) if largest < limit}
    if types <= NUMBER_TYPES:
        return {float} if all(map(fits_a_float, to_texts(cells))) else set()
    if types == {list}:
        parts = [part for cell in cells for part in cell]
        return {list} if float in _types_for(parts) and set(map(type, parts)) != {int} else set()
    return types & {str, bool} if len(types) == 1 else set()


def _plainest(types: set[type]) -> Any:
    return next((arrow for kind, arrow in _TYPES.items() if kind in types), pa.json_())


def _array(cells: Sequence[object], kind: Any) -> Any:
    if isinstance(kind, pa.JsonType):
        return pa.array([literal or None for literal in to_literals(cells)], kind)
    if kind in _AS_FLOATS:
        cells = msgspec.json.decode(encode_json(cells), type=_AS_FLOATS[kind])
    return pa.array(cells, kind)
