"""doccano's export: one file for each person, each of which lists every example."""

import posixpath
from collections.abc import Iterator, Sequence

from labels.formats.faults import naming
from labels.formats.peers.export import PeerAnswer, PeerExport, PeerTask, Tool, chosen_in
from labels.formats.schema.reviews import REVIEWER_COLUMNS
from labels.formats.tables.table import Table
from labels.formats.values import display
from labels.rules.enums import name_key

TOOL = Tool("doccano", allows_corrections=True)
_OWN_COLUMNS = ("id", "label", "comments")


def export_in(tables: Sequence[Table], classes: Sequence[str]) -> PeerExport | None:
    tables = list(filter(_has_rows, tables))
    if not (all(map(_lists_examples, tables)) and any(map(_has_its_marks, tables))):
        return None
    tables[0].options.refuse(["reviewers"], "doccano's export")
    export = PeerExport(TOOL, tables[0], _tasks(tables, set(map(name_key, classes))), classes)
    if len(tables) == 1:
        export.note_stand_in(_person(tables[0]))
    return export


def _person(table: Table) -> str:
    return posixpath.splitext(posixpath.basename(table.source.name))[0]


def _has_rows(table: Table) -> bool:
    with naming(table.source.name):
        if next(table.blocks(), None):
            return True
        table.faults.check()
    return False


def _lists_examples(table: Table) -> bool:
    names_people = table.options.reviewer_column or table.find(*REVIEWER_COLUMNS)
    return bool(table.find("id") and table.find("text", "data", "filename") and not names_people)


def _has_its_marks(table: Table) -> bool:
    labels = next(table.blocks()).columns.get("label")
    # Older versions wrote no comments, and a list of labels.
    return labels is not None and (
        "Comments" in table.names.values() or isinstance(labels[0], list)
    )


def _tasks(tables: Sequence[Table], class_keys: set[str]) -> Iterator[PeerTask]:
    for table in tables:
        person = _person(table)
        with naming(table.source.name):
            for row, cells, size in table.rows():
                data = {table.names[key]: cells[key] for key in cells if key not in _OWN_COLUMNS}
                label = cells.get("label")
                label = label if table.typed else chosen_in(label, "#", class_keys)
                if isinstance(label, list):
                    # Where members share their answers, a label comes once for each who gave it.
                    label = list({display(each): each for each in label}.values())
                answers = (
                    [] if label in (None, "", []) else [PeerAnswer(person, "", {"label": label})]
                )
                yield PeerTask(row, display(cells.get("id", row)), data, answers, size)
            table.faults.check()
