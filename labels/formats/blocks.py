"""Batching rows by count and by size, so that wide rows and images take bounded memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import IO, Any

from labels.formats.limits import BLOCK_CHARACTERS, BLOCK_ROWS

type RowBlocks = Iterable[Iterable[Sequence[object]]]


def in_blocks[T](
    rows: Iterable[T],
    most_rows: int = BLOCK_ROWS,
    size_of: Callable[[Any], int] = lambda row: len(row.data),
    most_size: int = BLOCK_CHARACTERS,
) -> Iterator[list[T]]:
    block: list[T] = []
    size = 0
    for row in rows:
        block.append(row)
        size += size_of(row)
        if len(block) == most_rows or size > most_size:
            yield block
            block, size = [], 0
    if block:
        yield block


def chunks_of(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, 1 << 20), b"")
