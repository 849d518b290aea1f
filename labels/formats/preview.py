"""A file's first rows, for a person to say which column is which."""

from labels.formats.faults import BadFile
from labels.formats.tables.table import Table

ROWS = 5


class Preview:
    def __init__(self, table: Table) -> None:
        block = table.first_block()
        table.faults.check()
        if block is None:
            raise BadFile("The file has no rows.")
        self.columns = list(table.names.values())
        self.rows = list(zip(*(block.texts(key)[:ROWS] for key in table.names), strict=True))
        self.notes = table.notes
        self.id_column = table.default_id
        self.only_adds = table.only_adds
        self.is_undecided = table.is_undecided
        # For another tool's export: where people's answers are.
        self.questions = table.questions if table.has_reviews else None
