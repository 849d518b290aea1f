"""A file's first rows, for a person to say which column is which."""

from dataclasses import dataclass

from labels.formats.faults import BadFile
from labels.formats.tables.table import Table

ROWS = 5


@dataclass(frozen=True)
class Preview:
    columns: list[str]
    rows: list[tuple[str, ...]]
    notes: list[str]
    id_column: str
    only_adds: bool
    questions: list[str] | None
    """Set for another tool's export: where people's answers are."""
    is_undecided: bool


def preview_of(table: Table) -> Preview:
    block = next(table.blocks(), None)
    table.faults.check()
    if block is None:
        raise BadFile("The file has no rows.")
    cells = [block.texts(key)[:ROWS] for key in table.names]
    return Preview(
        list(table.names.values()),
        list(zip(*cells, strict=True)),
        table.notes,
        table.default_id,
        table.only_adds,
        table.questions if table.has_reviews else None,
        table.is_undecided,
    )
