"""Telling whether a column holds numbers, and which of its values are missing."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from labels.formats.values import NUMBER_OR_NONE_TYPES, NUMBER_TYPES
from labels.rules.numerals import read_amount, read_number

# What R, pandas and spreadsheets write where they have no value.
NA_MARKERS = frozenset(
    {"na", "nan", "<na>", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
    | {"#spill!", "#calc!", "#error!"}
    # A CSV has the errors in the spreadsheet's language: German, French, Spanish and Dutch.
    | {"#nv", "#wert!", "#bezug!", "#zahl!", "#valeur!", "#nom?", "#nombre!", "#n/d", "#¡valor!"}
    | {"#¡ref!", "#¡div/0!", "#n/b", "#waarde!"}
)
MISSING_WORDS = NA_MARKERS | {"", "n/a", "null", "none", "?", "-"}
_AS_LITERAL = {"-0": "0", "NaN": ""} | {
    spell(word): "" for word in MISSING_WORDS for spell in (str.lower, str.upper, str.title)
}
_CODE = re.compile(r"\+\d|0\d")
_floats = msgspec.json.Decoder(list[float])


def is_missing(text: str) -> bool:
    return text.strip().lower() in MISSING_WORDS


def plain_literals(texts: Sequence[str]) -> Sequence[str] | None:
    """Give the cells as JSON if each is missing or a plain number. Most files' cells are."""
    if _are_literals(texts):
        return texts
    tidied = [_AS_LITERAL.get(text, text) for text in texts]
    return tidied if _are_literals(tidied) else None


def _are_literals(texts: Sequence[str]) -> bool:
    filled = list(filter(None, texts))
    joined = ",".join(filled)
    if any(space in joined for space in " \t\r\n") or ",-0," in f",{joined},":
        return False
    return list_length(f"[{joined}]") == len(filled)


def list_length(text: str) -> int:
    """Count the numbers in a JSON list of numbers. Anything else gives 0."""
    try:
        return len(_floats.decode(text))
    except msgspec.DecodeError:
        return 0


@dataclass
class NumberStats:
    """How one column's cells read as numbers. An example is a row and its cell."""

    numbers: int = 0
    # Numbers such as "612 345 678", which are phone numbers unless the column has others too.
    spaced: int = 0
    non_numbers: int = 0
    first_non_number: tuple[int, str] | None = None
    has_codes: bool = False
    # The decimal marks that some cell cannot do without, and a cell that reads two ways.
    marks: set[str] = field(default_factory=set)
    first_ambiguous: tuple[int, str] | None = None

    @property
    def is_numeric(self) -> bool:
        """Whether the column holds numbers. A few words such as "unknown" do not change that."""
        is_mostly_numbers = self.numbers > self.spaced and self.numbers >= 19 * self.non_numbers
        return is_mostly_numbers and not self.has_codes

    def add_texts(self, rows: Sequence[int], texts: Sequence[str]) -> None:
        if literals := plain_literals(texts):
            self.numbers += len(literals) - literals.count("")
            if "." not in self.marks and "." in "".join(literals):
                for row, text in zip(rows, literals, strict=True):
                    self._note_marks(row, text, read_number(text))
                    if "." in self.marks:
                        break
            return
        first_rows = dict(zip(reversed(texts), reversed(rows), strict=True))
        for text, count in Counter(texts).items():
            if readings := read_number(text):
                self.numbers += count
                self.spaced += count if " " in text.strip() and len(readings) == 2 else 0
                self._note_marks(first_rows[text], text, readings)
            elif readings := read_amount(text):
                self.numbers += count
                self.marks.update(readings if len(readings) == 1 else ())
            elif not is_missing(text):
                self.has_codes |= bool(_CODE.match(text.strip()))
                self._add_non_numbers(first_rows[text], text, count)

    def add_typed(self, rows: Sequence[int], cells: Sequence[object], texts: Sequence[str]) -> None:
        if set(map(type, cells)) <= NUMBER_OR_NONE_TYPES:
            self.numbers += len(texts) - texts.count("")
            return
        for row, cell, text in zip(rows, cells, texts, strict=True):
            if type(cell) in NUMBER_TYPES or read_amount(text):
                self.numbers += 1
            elif not is_missing(text):
                self._add_non_numbers(row, text, 1)

    def _note_marks(self, row: int, text: str, readings: dict[str, str]) -> None:
        if len(readings) == 1:
            self.marks.update(readings)
        elif len(set(readings.values())) == 2:
            self.first_ambiguous = self.first_ambiguous or (row, text)

    def _add_non_numbers(self, row: int, text: str, count: int) -> None:
        self.non_numbers += count
        self.first_non_number = self.first_non_number or (row, text[:100])
