"""A .txt file, which holds one text to a line, unless it is a table under another ending."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise

from labels.formats.filetypes.csv_format import CsvTable
from labels.formats.options import FileOptions
from labels.formats.schema.leaks import TEXT_NAMES
from labels.formats.source import FileSource
from labels.formats.tables.record_table import RecordRow, RecordTable
from labels.formats.tables.sniffing import SAMPLE_ROWS, SEPARATORS
from labels.formats.tables.table import Table
from labels.formats.tables.text_table import TextTable
from labels.rules.enums import name_key
from labels.rules.numerals import read_number

_COLUMN_NAMES = {"id", "item_id", "label", "text"}
_MOST_TITLES = 10
# What a column's name lacks: the space or the digits after a comma, a sentence's end, or length.
_PROSE = re.compile(r"^[ \d]|[!?。！？]|\w{4}\.$|(?:\S+ ){4}|.{40}|[\u3040-\u9fff]{7}")


def read(source: FileSource, options: FileOptions, classes: Sequence[str]) -> Table:
    table = LinesTable(source, options, classes)
    head = [line[:10_000] for line in islice(filter(str.strip, table.read_text()), SAMPLE_ROWS)]
    named = {options.id_column, options.label_column, options.reviewers} - {None, "", "text"}
    if named or not head or _is_table(head):
        return CsvTable(source, options, classes)
    advice = "If the file is a table with a header, end its name .csv."
    table.note_once("lines", f"Each line was read as one text. {advice}")
    return table


class LinesTable(RecordTable, TextTable):
    def records(self) -> Iterator[RecordRow]:
        for row, line in enumerate(self.read_text(), 1):
            # Files that were joined end to end have a byte-order mark at each seam.
            if text := line.removeprefix("\ufeff").strip():
                if text.startswith("__label__"):
                    cause = "this is fastText's format, whose labels reviewers would read."
                    self.faults.stop(row, f"{cause} Export it as JSON Lines or CSV.")
                yield row, {"text": text}, len(text)


def _is_table(lines: Sequence[str]) -> bool:
    first = name_key(lines[0]).strip('"')
    if first.startswith(("sep=", '{"', '[{"')) or first in (*_COLUMN_NAMES, *TEXT_NAMES):
        return True
    for separator in SEPARATORS:
        with suppress(csv.Error):
            rows = list(csv.reader(lines, delimiter=separator))
            # A title may stand above the header.
            header, *body = rows[next((at for at, row in enumerate(rows) if len(row) > 1), 0) :]
            fitting = sum(len(row) == len(header) > 1 for row in body)
            if any(_names_a_column(row, below) for row, below in pairwise(rows[:_MOST_TITLES])):
                return True
            is_grid = 2 * fitting >= len(rows) and fitting >= 0.8 * len(body)
            is_prose = any(map(_PROSE.search, header)) and not _heads_numbers(header, body)
            if is_grid and (separator == "\t" or not is_prose):
                return True
    return False


def _heads_numbers(header: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    return len(body) > 1 and any(
        not read_number(name) and all(map(read_number, cells))
        for name, *cells in zip(header, *body, strict=False)
    )


def _names_a_column(row: Sequence[str], below: Sequence[str]) -> bool:
    return 1 < len(row) <= len(below) and not _COLUMN_NAMES.isdisjoint(map(name_key, row))
