"""How a column's cells are stored, once the whole file has shown what the column holds."""

from collections.abc import Collection, Sequence

from labels.formats.faults import quote
from labels.formats.schema.numbers import is_missing, plain_literals
from labels.formats.schema.profile import NUMBER_KINDS, ColumnProfile
from labels.formats.tables.table import Block, Table
from labels.formats.values import NUMBER_TYPES, encode_json, to_literals
from labels.rules.enums import FieldKind
from labels.rules.numerals import likeliest, read_amount, read_number


class Column:
    """Encodes one column's cells for a field. It tells the table what does not fit the kind."""

    def __init__(
        self, table: Table, profile: ColumnProfile, field: str, kind: FieldKind, marks: set[str]
    ) -> None:
        """`marks` are the decimal marks that the file's numeric columns have shown."""
        self.key = profile.key
        self.field = field
        self.kind = kind
        self.typed = table.typed
        _report_mismatch(table, profile, kind)
        # Settles a cell such as "1.250", which reads two ways.
        self.decimal_mark = _decimal_mark(table, profile, marks) if kind in NUMBER_KINDS else "."
        # The same for a price, if the column's own cells show it.
        self.own_mark = "".join(profile.stats.marks)

    def literals(self, block: Block) -> Sequence[str]:
        """Encode each cell as JSON, or as "" if its value is missing."""
        cells = block.columns.get(self.key) or block.texts(None)
        if self.kind not in NUMBER_KINDS:
            if self.kind == FieldKind.EMBEDDING and not self.typed:
                return ["".join(text.split()) for text in block.texts(self.key)]
            return to_literals(cells)
        if self.typed:
            if str in set(map(type, cells)):
                cells = [None if type(cell) is str and is_missing(cell) else cell for cell in cells]
            return to_literals(cells)
        texts = block.texts(self.key)
        if self.decimal_mark == "." and (literals := plain_literals(texts)):
            return literals
        literal_for = {text: self._number(text) for text in set(texts)}
        pairs = zip(cells, texts, strict=True)
        return [text if type(cell) in NUMBER_TYPES else literal_for[text] for cell, text in pairs]

    def _number(self, text: str) -> str:
        if readings := read_number(text):
            return readings.get(self.decimal_mark) or readings.popitem()[1]
        amounts = read_amount(text)
        if self.own_mark in amounts and amounts[self.own_mark] != likeliest(amounts):
            # A price stays as it was typed, unless the model would misread it on its own.
            return amounts[self.own_mark]
        return "" if is_missing(text) else encode_json(text).decode()


def _report_mismatch(table: Table, profile: ColumnProfile, kind: FieldKind) -> None:
    name, stats = table.names[profile.key], profile.stats
    mismatch = {
        FieldKind.NUMBER: stats.first_non_number,
        FieldKind.IMAGE: profile.first_non_image,
        FieldKind.EMBEDDING: profile.first_non_embedding,
    }.get(kind)
    if mismatch and kind == FieldKind.EMBEDDING:
        table.faults.add(mismatch[0], "an embedding needs lists of numbers, all one length.", name)
    elif mismatch:
        table.note_once(
            f"mismatch {profile.key}",
            f"Column {quote(name)} holds {kind}s, but not all its values are. Those were kept as "
            f"text, first {quote(mismatch[1])} in row {mismatch[0]}.",
        )
    elif stats.first_non_number and stats.numbers > stats.non_numbers and kind not in NUMBER_KINDS:
        row, text = stats.first_non_number
        sentence = f"Column {quote(name)} is not read as numbers: row {row} has {quote(text)}."
        table.note_once(f"mismatch {profile.key}", sentence)


def _decimal_mark(table: Table, profile: ColumnProfile, file_marks: Collection[str]) -> str:
    """Take the mark from the column's other cells, the other columns or the file's form."""
    stats, name = profile.stats, table.names[profile.key]
    if stats.first_ambiguous is None:
        return "."
    row, text = stats.first_ambiguous
    marks = stats.marks or file_marks or table.decimal_marks
    if len(marks) != 1 and not stats.marks and "," not in text and "." in table.decimal_marks:
        marks = "."
    readings = read_number(text)
    if len(marks) != 1:
        cause = (
            f"{quote(text)} could be {' or '.join(sorted(readings.values()))}. Remove the "
            "thousands separators or, if it is a fraction, add a 0 at its end."
        )
        table.faults.add(row, cause, name)
        return "."
    [mark] = marks
    if mark not in text and not stats.marks:
        cell = f"In column {quote(name)}, {quote(text)} (row {row})"
        table.note_once(f"thousands {profile.key}", f"{cell} was read as {readings[mark]}.")
    return mark


def join_data(block: Block, columns: Sequence[Column]) -> list[str]:
    """Encode each row as compact JSON, with its keys sorted and its missing values left out."""
    members = []
    for column in sorted(columns, key=lambda column: column.field):
        if column.key in block.columns:
            start = encode_json(column.field).decode() + ":"
            members.append([literal and start + literal for literal in column.literals(block)])
    if not members:
        return ["{}"] * len(block.rows)
    return ["{" + ",".join(filter(None, row)) + "}" for row in zip(*members, strict=True)]
