"""A spreadsheet in which each row has an item's fields, and a column for each person's answer."""

from collections.abc import Iterator, Sequence

from labels.formats.faults import BadFile
from labels.formats.peers.export import PeerAnswer, PeerExport, PeerTask, Tool
from labels.formats.tables.table import Table
from labels.formats.values import display
from labels.rules.enums import name_key


def detect(table: Table) -> PeerExport | None:
    names = [name for name in (table.options.reviewers or "").split(",") if name.strip()]
    if not names:
        return None
    if table.options.label_column:
        advice = "Leave out --label-column."
        raise BadFile(f"With --reviewers, each person's column has answers. {advice}")
    table.options.refuse(["reviewer_column"], "a file whose columns are the reviewers")
    return PeerExport(Tool(None, is_sheet=True), table, _tasks(table, names))


def _tasks(table: Table, names: Sequence[str]) -> Iterator[PeerTask]:
    keys = list(dict.fromkeys(map(name_key, names)))
    for row, cells, size in table.rows():
        given = {table.names[key]: cells.pop(key) for key in keys if key in cells}
        answers = [PeerAnswer(name, "", {"label": label}) for name, label in given.items()]
        data = {table.names[key]: cell for key, cell in cells.items()}
        content = display({key: display(cell) for key, cell in cells.items() if cell != ""})
        yield PeerTask(row, content, data, answers, size)
    for name in names:
        table.require(name)
