"""Grouping items so that wide rows and images take no more memory than short ones."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import IO, Any

from labels.formats.limits import BLOCK_CHARACTERS, BLOCK_ROWS


def _size_of_data(row: Any) -> int:
    return len(row.data)


def in_blocks[T](
    rows: Iterable[T],
    most_rows: int = BLOCK_ROWS,
    size_of: Callable[[T], int] = _size_of_data,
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
