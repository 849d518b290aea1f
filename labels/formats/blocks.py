"""Grouping items so that wide rows and images take no more memory than short ones."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import IO, Protocol, TypeVar

from labels.formats.limits import BLOCK_CHARACTERS, BLOCK_ROWS


class _WithData(Protocol):
    @property
    def data(self) -> str: ...


T = TypeVar("T")
Row = TypeVar("Row", bound=_WithData)


def in_blocks(rows: Iterable[Row], most_rows: int = BLOCK_ROWS) -> Iterator[list[Row]]:
    block: list[Row] = []
    size = 0
    for row in rows:
        block.append(row)
        size += len(row.data)
        if len(block) == most_rows or size > BLOCK_CHARACTERS:
            yield block
            block, size = [], 0
    if block:
        yield block


def batched(values: Iterable[T], size: int = BLOCK_ROWS) -> Iterator[list[T]]:
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch


def chunks_of(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, 1 << 20), b"")
