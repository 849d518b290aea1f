"""A file's first rows, for a person to say which column is which."""

from dataclasses import dataclass
from pathlib import Path

from labels.formats.faults import BadFile
from labels.formats.options import FileOptions
from labels.formats.registry import open_table

ROWS = 5


@dataclass(frozen=True)
class Preview:
    columns: list[str]
    rows: list[tuple[str, ...]]
    notes: list[str]


def preview_of(path: Path, options: FileOptions) -> Preview:
    table = open_table(path, options)
    block = next(table.blocks(), None)
    table.faults.check()
    if block is None:
        raise BadFile("The file has no rows.")
    cells = [block.texts(key)[:ROWS] for key in table.names]
    return Preview(list(table.names.values()), list(zip(*cells, strict=True)), table.notes)
