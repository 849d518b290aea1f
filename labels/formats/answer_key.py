"""A file that gives one label for each item id."""

from collections.abc import Sequence
from pathlib import Path

from labels.formats.faults import quote
from labels.formats.opening import open_table
from labels.formats.options import FileOptions
from labels.formats.schema.classes import ClassMatcher


def labels_by_id(path: Path, options: FileOptions, known: Sequence[str]) -> dict[str, str]:
    """In the known classes' spelling, where it is one of them. Rows with no label are left out."""
    table = open_table(path, options)
    classes = ClassMatcher(table, known, takes_new=True)
    labels: dict[str, str] = {}
    for block in table.blocks():
        id_key = table.require(table.find("item_id", "item id", "id") or "item_id")
        ids, names = table.checked_ids(block, id_key), classes.labels(block, table.require("label"))
        for row, item_id, name in zip(block.rows, ids, names, strict=True):
            if name and labels.setdefault(item_id, name) != name:
                table.faults.add(row, f"the item {quote(item_id)} has another label further up.")
    table.faults.check()
    return labels
