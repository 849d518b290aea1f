"""doccano's export: a zip with one file for each person, each of which lists every example."""

import posixpath
from collections.abc import Iterator, Sequence

from labels.formats.faults import naming
from labels.formats.peers.export import Answer, PeerExport, Task
from labels.formats.table import Table
from labels.formats.values import display
from labels.rules.words import name_key

_OWN_COLUMNS = ("id", "label", "comments")


def export_in(tables: Sequence[Table], classes: Sequence[str]) -> PeerExport | None:
    if not all(map(_is_one_persons, tables)):
        return None
    return PeerExport("doccano", tables[0], _tasks(tables, set(map(name_key, classes))), classes)


def _is_one_persons(table: Table) -> bool:
    with naming(table.source.name):
        block = next(table.blocks(), None)
    has_examples = (
        table.find("id") and table.find("label") and table.find("text", "data", "filename")
    )
    if block is None or not has_examples:
        return False
    # Older versions wrote no comments, and a list of labels.
    return "Comments" in table.names.values() or isinstance(
        block.columns.get("label", [0])[0], list
    )


def _tasks(tables: Sequence[Table], class_keys: set[str]) -> Iterator[Task]:
    for table in tables:
        person = posixpath.splitext(posixpath.basename(table.source.name))[0]
        with naming(table.source.name):
            for row, cells, size in table.rows():
                data = {table.names[key]: cells[key] for key in cells if key not in _OWN_COLUMNS}
                label = cells.get("label")
                if not table.typed and name_key(text := display(label)) not in class_keys:
                    # Its CSV joins several labels with this mark.
                    label = text.split("#") if text.strip("#").count("#") else label
                answers = [] if label in (None, "", []) else [Answer(person, "", {"label": label})]
                yield Task(row, display(cells.get("id", row)), data, answers, size)
            table.faults.check()
