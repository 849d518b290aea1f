"""doccano's export: one file for each person, each of which lists every example."""

import posixpath
from collections.abc import Iterator, Sequence

from labels.formats.faults import naming_file
from labels.formats.peers.export import PeerAnswer, PeerExport, PeerTask, Tool, split_choices
from labels.formats.schema.reviews import REVIEWER_COLUMNS
from labels.formats.tables.table import Table
from labels.formats.values import display

TOOL = Tool("doccano", allows_corrections=True)
_OWN_COLUMNS = ("id", "label", "comments")


def detect(tables: Sequence[Table]) -> PeerExport | None:
    tables = list(filter(_has_rows, tables))
    if not (all(map(_lists_examples, tables)) and any(map(_has_its_marks, tables))):
        return None
    tables[0].options.refuse(["reviewers"], "doccano's export")
    export = PeerExport(TOOL, tables[0], _tasks(tables))
    if len(tables) == 1:
        export.note_default_reviewer(_person(tables[0]))
    return export


def _person(table: Table) -> str:
    return posixpath.splitext(posixpath.basename(table.source.name))[0]


def _has_rows(table: Table) -> bool:
    with naming_file(table.source.name):
        if table.first_block():
            return True
        table.faults.check()
    return False


def _lists_examples(table: Table) -> bool:
    names_people = table.options.reviewer_column or table.find(*REVIEWER_COLUMNS)
    return bool(table.find("id") and table.find("text", "data", "filename") and not names_people)


def _has_its_marks(table: Table) -> bool:
    labels = next(table.blocks()).columns.get("label")
    has_comments = "Comments" in table.names.values()
    # Older versions wrote no comments, and a list of labels.
    return labels is not None and (has_comments or isinstance(labels[0], list))


def _tasks(tables: Sequence[Table]) -> Iterator[PeerTask]:
    for table in tables:
        person = _person(table)
        with naming_file(table.source.name):
            for row, cells, size in table.rows():
                data = {table.names[key]: cells[key] for key in cells if key not in _OWN_COLUMNS}
                label = cells.get("label")
                label = label if table.typed else split_choices(label, "#", table)
                if isinstance(label, list):
                    # Where members share their answers, a label comes once for each who gave it.
                    label = list({display(each): each for each in label}.values())
                has_label = label not in (None, "", [])
                answers = [PeerAnswer(person, "", {"label": label})] if has_label else []
                yield PeerTask(row, display(cells.get("id", row)), data, answers, size)
            table.faults.check()
