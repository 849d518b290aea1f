"""A model's probabilities or embeddings from NumPy, with their rows' ids. Nothing is unpickled."""

import math
import posixpath
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib import format as npy
from numpy.typing import NDArray

from labels.formats.faults import BadFile, listing, quote
from labels.formats.limits import BLOCK_CHARACTERS, BLOCK_ROWS, MAX_ROW_CHARACTERS
from labels.formats.options import FileOptions
from labels.formats.source import FileSource
from labels.formats.tables.table import Block, Table
from labels.rules.enums import FieldKind, name_key

_NUMBER_CHARACTERS = 20
_NEEDS_IDS = (
    "An array has no ids. Name a table with the ids of its rows, in order, with --table, or put "
    "both in one zip, or save them together: numpy.savez(file, ids=ids, scores=array)."
)


class ArrayTable(Table):
    only_adds = True

    def __init__(
        self,
        source: FileSource,
        options: FileOptions,
        classes: Sequence[str],
        files: Sequence[FileSource],
        ids: Table | None,
    ) -> None:
        super().__init__(source, options, classes)
        arrays = {posixpath.basename(each.name)[:-4]: _load(each.unpacked()) for each in files}
        self._id_key = self.add_column(options.id_column or "id")
        id_names = [name for name in arrays if name_key(name) in ("ids", self._id_key)]
        self._ids = arrays.pop(id_names[0]) if id_names else ids
        if self._ids is None:
            raise BadFile(_NEEDS_IDS)
        if len(arrays) != 1:
            raise BadFile(f"Give one array besides the ids. This has: {listing(arrays) or 'none'}.")
        [(name, self._array)] = arrays.items()
        shape, kind = self._array.shape, self._array.dtype
        if len(shape) != 2 or kind.kind not in "fiu" or not math.prod(shape):
            raise BadFile(f"The array needs a row of numbers for each item. It is {kind}, {shape}.")
        if shape[1] * _NUMBER_CHARACTERS > MAX_ROW_CHARACTERS:
            raise BadFile(f"The array's rows are too long: {shape[1]:,} numbers.")
        if (count := sum(1 for _ in self._id_texts())) != shape[0]:
            raise BadFile(f"The array has {shape[0]:,} rows, and there are {count:,} ids.")
        self._keys = self._name_columns(name)

    def blocks(self) -> Iterator[Block]:
        count, width = self._array.shape
        step = max(1, min(BLOCK_ROWS, BLOCK_CHARACTERS // (width * _NUMBER_CHARACTERS)))
        ids = self._id_texts()
        for start in range(0, count, step):
            part = self._array[start : start + step]
            rows = list(range(start + 1, start + len(part) + 1))
            for at in np.flatnonzero(~np.isfinite(part).all(axis=1)):
                self.faults.add(rows[at], "the array has NaN or an infinity here.")
            self.faults.check()
            wide = np.float32 if part.dtype.kind == "f" and part.itemsize <= 4 else np.float64
            # Arrow writes the shortest digits that give the number back, ten times as fast.
            texts = pa.array(part.astype(wide).ravel()).cast(pa.string())
            if self.options.probabilities is None:
                lists = pa.FixedSizeListArray.from_arrays(texts, width).cast(pa.list_(pa.string()))
                columns = [[f"[{row}]" for row in pc.binary_join(lists, ",").to_pylist()]]
            else:
                columns = [texts[at::width].to_pylist() for at in range(width)]
            cells: dict[str, Sequence[object]] = dict(zip(self._keys, columns, strict=True))
            yield Block(rows, {self._id_key: list(islice(ids, len(rows))), **cells})

    def _id_texts(self) -> Iterator[str]:
        ids = self._ids
        if isinstance(ids, Table):
            for block in ids.blocks():
                name = self.options.id_column or ids.find("id", "item_id") or "id"
                yield from ids.single_values(block, ids.require(name, " Name it with --id-column."))
            ids.faults.check()
        elif ids is not None and ids.ndim == 1 and ids.dtype.kind in "iuU":
            yield from (self.storable(row, str(each)) for row, each in enumerate(ids, 1))
        else:
            raise BadFile("The ids must be one list of texts or of whole numbers.")

    def _name_columns(self, name: str) -> list[str]:
        prefix, first = self.options.probabilities, np.asarray(self._array[:100], dtype=float)
        if prefix is not None:
            return [self.add_column(prefix + each) for each in self._class_order()]
        sums_to_one = (first >= 0).all() and np.allclose(first.sum(axis=1), 1, atol=0.01)
        if sums_to_one and first.shape[1] == len(self.classes):
            raise BadFile("These look like probabilities. Name a prefix with --probabilities.")
        key = self.add_column("embedding" if name.startswith("arr_") else name)
        self.kinds[key] = FieldKind.EMBEDDING
        return [key]

    def _class_order(self) -> Sequence[str]:
        width = self._array.shape[1]
        order = classes = self.classes
        if width != len(classes):
            raise BadFile(f"The array has {width:,} columns, for {len(classes):,} classes.")
        if self.options.class_order:
            by_key = {name_key(each): each for each in classes}
            keys = list(map(name_key, self.options.class_order.split(",")))
            if sorted(keys) != sorted(by_key):
                raise BadFile(f"--class-order must name each class once: {listing(classes)}.")
            order = [by_key[key] for key in keys]
        elif list(classes) != sorted(classes, key=_numbers_by_size):
            raise BadFile(
                f"The columns could follow the project's order ({listing(classes)}), or the "
                "alphabet, as scikit-learn's do. Say which with --class-order."
            )
        self.note_once("order", f"The array's columns were taken as {listing(order)}.")
        return order


def _numbers_by_size(name: str) -> str:
    return name.zfill(20) if name.isdecimal() else name


def _load(file: FileSource) -> NDArray[Any]:
    """Map the array into memory without reading it, so that its size costs nothing."""
    with file.on_disk() as stream:
        try:
            is_first_version = npy.read_magic(stream) == (1, 0)
            read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
            shape, is_by_column, kind = read(stream)
            if kind.hasobject:
                raise BadFile(
                    f"{quote(file.name)} holds Python objects, which could run code. "
                    "Save ids with astype(str), and numbers with astype(float)."
                )
            return np.memmap(stream, kind, "r", stream.tell(), shape, "F" if is_by_column else "C")
        except (ValueError, OverflowError, SyntaxError) as error:
            raise file.damaged("a NumPy array", error) from None
