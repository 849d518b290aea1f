"""A cache on disk for blocks that are costly to make, and are read more than once."""

import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from labels.formats.tables.table import Block
from labels.formats.values import RawNumber, encode_json

_decoder = msgspec.json.Decoder(tuple[list[int], dict[str, Any]], float_hook=RawNumber)


class BlockCache:
    def __init__(self, blocks: Iterable[Block] = ()) -> None:
        self._unread = iter(blocks)
        self._spans: list[tuple[int, int]] = []
        # Nameless, so that a killed import leaves no copy of the items behind.
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def add(self, block: Block) -> None:
        start = self._file.seek(0, 2)
        self._spans.append((start, self._file.write(encode_json([block.rows, block.columns]))))

    def __iter__(self) -> Iterator[Block]:
        for start, length in self._spans:
            self._file.seek(start)
            yield Block(*_decoder.decode(self._file.read(length)))
        for block in self._unread:
            self.add(block)
            yield block
