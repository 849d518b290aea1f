"""Finding a CSV's separator, and a sheet's header row, from the first lines."""

import csv
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from labels.rules.enums import name_key
from labels.rules.numerals import read_number

SEPARATORS = ",;\t|"
SAMPLE_ROWS = 60
_DECLARED = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*\s*', re.IGNORECASE)


class Header(NamedTuple):
    row: int
    has_title: bool = False
    is_data: bool = False
    # Whether it names a column that was expected.
    is_known: bool = False


class Dialect(NamedTuple):
    separator: str
    # Whether the file was typed with a space after each separator.
    spaced: bool
    header: Header


class TextRow(NamedTuple):
    number: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]

    @property
    def width(self) -> int:
        return max(place for place, cell in enumerate(self.cells, 1) if cell.strip())

    def names_any(self, keys: Collection[str]) -> bool:
        return any(name_key(cell) in keys for cell in self.cells)


def find_dialect(lines: Sequence[str], expected: Collection[str], usual: str) -> Dialect:
    """Pick the separator that fits best. `expected` has the keys of the likely columns."""
    separators = usual + SEPARATORS.replace(usual, "")
    if lines and (declared := _DECLARED.fullmatch(lines[0])):
        separators, lines = declared[1], ["\n", *lines[1:]]
    tries = [_try_separator(lines, separator, expected) for separator in separators]
    return max(tries, key=lambda scored: scored[0])[1]


def find_header(rows: list[TextRow], expected: Collection[str]) -> Header:
    start = _header_index(rows, expected)
    header, is_known = rows[start], rows[start].names_any(expected)
    is_data = not is_known and _is_data(header, rows[start + 1 :])
    return Header(header.number, start > 0, is_data, is_known)


def _try_separator(
    lines: Sequence[str], separator: str, expected: Collection[str]
) -> tuple[tuple[float, ...], Dialect]:
    rows = _split(lines, separator)
    if not rows:
        return (), Dialect(separator, False, Header(1))
    found = find_header(rows, expected)
    header, *body = (row for row in rows if row.number >= found.row)
    splits = len(header.cells) > 1
    fitting = sum(row.width <= header.width <= len(row.cells) for row in body)
    spaced = splits and all(cell.startswith(" ") for cell in header.cells[1 : header.width])
    dialect = Dialect(separator, spaced and header.width > 1, found)
    share = fitting / max(len(body), 1) if splits else 0
    return (found.is_known, splits, share, header.width), dialect


def _split(lines: Sequence[str], separator: str) -> list[TextRow]:
    reader = csv.reader(lines, delimiter=separator)
    rows, number = [], 1
    # What is wrong with a row is reported when the file is read in full.
    with suppress(csv.Error):
        for cells in islice(reader, SAMPLE_ROWS):
            if any(map(str.strip, cells)):
                rows.append(TextRow(number, cells))
            number = reader.line_num + 1
    return rows


def _header_index(rows: list[TextRow], expected: Collection[str]) -> int:
    """Pass over titles, but only on evidence: a one-column file may hold stray separators."""
    first = rows[0]
    if first.names_any(expected):
        return 0
    for index, row in enumerate(rows[:-1]):
        widest_above = max((len(above.filled) for above in rows[:index]), default=0)
        if row.names_any(expected) and len(row.filled) > widest_above and _are_names(row):
            return index
    index = next((index for index, row in enumerate(rows[:-1]) if row.width > 1), 0)
    header = rows[index]
    set_apart = len(first.cells) > 1 or header.number > first.number + index
    fits = all(len(row.cells) == len(header.cells) for row in rows[index:])
    is_phrase = " " in first.filled[0] and not any(cell[:1] == " " for cell in header.cells)
    return index if _are_names(header) and (set_apart or (fits and is_phrase)) else 0


def _are_names(row: TextRow) -> bool:
    return not read_number(row.filled[0]) and len(set(row.filled)) == len(row.filled)


def _is_data(header: TextRow, body: list[TextRow]) -> bool:
    """Whether taking this row for the header would lose an item."""
    names = header.filled
    if names == [str(place) for place in range(len(names))]:
        return False  # As pandas names the columns of an array.
    if read_number(names[0]) or any(read_number(name) and not name.isdigit() for name in names):
        return True
    return any(
        name == cell and name.strip() and not name.isdigit()
        for row in body
        if row.cells != header.cells
        for name, cell in zip(header.cells, row.cells, strict=False)
    )
