"""How a column's cells are stored, once the whole file has shown what the column holds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from labels.formats.faults import quote
from labels.formats.schema.numbers import is_gap_word, plain_literals
from labels.formats.schema.profile import NUMBER_KINDS, Profile
from labels.formats.tables.table import Block, Table
from labels.formats.values import NUMBER_TYPES, encode_json, to_literals
from labels.rules.enums import FieldKind
from labels.rules.numerals import likeliest, read_amount, read_number


@dataclass(frozen=True)
class Column:
    key: str
    field: str
    kind: FieldKind
    typed: bool
    # Settles a cell such as "1.250", which reads two ways.
    decimal_mark: str
    # The same for a price, if the column's own cells show it.
    own_mark: str

    def literals(self, block: Block) -> Sequence[str]:
        """Each cell as JSON, or "" for a gap."""
        cells = block.columns.get(self.key) or block.texts(None)
        if self.kind not in NUMBER_KINDS:
            if self.kind == FieldKind.EMBEDDING and not self.typed:
                return ["".join(text.split()) for text in block.texts(self.key)]
            return to_literals(cells)
        if self.typed:
            if str in set(map(type, cells)):
                cells = [
                    None if type(cell) is str and is_gap_word(cell) else cell for cell in cells
                ]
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
        return "" if is_gap_word(text) else encode_json(text).decode()


def plan_column(
    table: Table, profile: Profile, field: str, kind: FieldKind, file_marks: Collection[str]
) -> Column:
    """Also tells the table what does not fit the kind."""
    name, tally = table.names[profile.key], profile.tally
    misfit = {
        FieldKind.NUMBER: tally.first_stray,
        FieldKind.IMAGE: profile.first_non_image,
        FieldKind.EMBEDDING: profile.first_non_embedding,
    }.get(kind)
    if misfit and kind == FieldKind.EMBEDDING:
        table.faults.add(misfit[0], "an embedding needs lists of numbers, all one length.", name)
    elif misfit:
        table.note_once(
            f"misfit {profile.key}",
            f"Column {quote(name)} holds {kind}s, but not all its values are. Those were kept as "
            f"text, first {quote(misfit[1])} in row {misfit[0]}.",
        )
    elif tally.first_stray and tally.numbers > tally.strays and kind not in NUMBER_KINDS:
        row, text = tally.first_stray
        sentence = f"Column {quote(name)} is not read as numbers: row {row} has {quote(text)}."
        table.note_once(f"misfit {profile.key}", sentence)
    mark = _decimal_mark(table, profile, file_marks) if kind in NUMBER_KINDS else "."
    return Column(profile.key, field, kind, table.typed, mark, "".join(tally.marks))


def _decimal_mark(table: Table, profile: Profile, file_marks: Collection[str]) -> str:
    """Ask the column's other cells, then the other columns, then the file's form."""
    tally, name = profile.tally, table.names[profile.key]
    if tally.two_way is None:
        return "."
    row, text = tally.two_way
    marks = tally.marks or file_marks or table.decimal_marks
    if len(marks) != 1 and not tally.marks and "," not in text and "." in table.decimal_marks:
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
    if mark not in text and not tally.marks:
        sentence = (
            f"In column {quote(name)}, {quote(text)} (row {row}) was read as {readings[mark]}."
        )
        table.note_once(f"thousands {profile.key}", sentence)
    return mark


def join_data(block: Block, columns: Sequence[Column]) -> list[str]:
    """Each row as compact JSON, with its keys sorted and its gaps left out."""
    members = []
    for column in sorted(columns, key=lambda column: column.field):
        if column.key in block.columns:
            start = encode_json(column.field).decode() + ":"
            members.append([literal and start + literal for literal in column.literals(block)])
    if not members:
        return ["{}"] * len(block.rows)
    return ["{" + ",".join(filter(None, row)) + "}" for row in zip(*members, strict=True)]
