"""Writing Excel workbooks, in which no cell is a formula and no number loses a digit."""

import tempfile
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import xlsxwriter

from labels.errors import Invalid
from labels.formats.blocks import RowBlocks, chunks_of
from labels.formats.faults import quote
from labels.formats.filetypes.formulas import RISKY
from labels.formats.limits import MAX_SHEET_ROWS
from labels.formats.values import NUMBER_TYPES, display, fits_a_float

MAX_CELL_CHARACTERS = 32_767
# Excel rounds a number after this many digits, which would spoil an account's.
MOST_WHOLE_DIGITS = 15
_ADVICE = "Export CSV, JSONL or Parquet instead"


class _Digits(float):
    """A float that prints all its digits. XlsxWriter keeps 16, and a float can need 17."""

    def __format__(self, spec: str) -> str:
        return float.__repr__(self).removesuffix(".0")


def write(names: Sequence[str], blocks: RowBlocks) -> Iterator[bytes]:
    # The rows go through files, not memory. A zip's first byte comes once they are all there.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "book.xlsx"
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        with xlsxwriter.Workbook(path, options) as book:
            sheet, as_text = book.add_worksheet(), book.add_format({"quote_prefix": True})
            sheet.freeze_panes(1, 0)
            for row, cells in enumerate(chain([names], chain.from_iterable(blocks))):
                if row == MAX_SHEET_ROWS:
                    raise Invalid(f"A sheet holds {MAX_SHEET_ROWS:,} rows. {_ADVICE}.")
                _write_row(sheet, as_text, row, names, cells)
        with path.open("rb") as stream:
            yield from chunks_of(stream)


def _write_row(
    sheet: Any, as_text: Any, row: int, names: Sequence[str], cells: Sequence[object]
) -> None:
    for column, cell in enumerate(cells):
        if cell is None:
            continue
        text = display(cell)
        if isinstance(cell, bool):
            sheet.write_boolean(row, column, cell)
        elif type(cell) in NUMBER_TYPES and _is_safe_number(cell, text):
            sheet.write_number(row, column, _Digits(text))
        elif len(text) > MAX_CELL_CHARACTERS:
            raise Invalid(
                f"A cell holds {MAX_CELL_CHARACTERS:,} characters, and {quote(names[column])} of "
                f"{quote(display(cells[0]))} has more. {_ADVICE}, or leave out the fields."
            )
        elif text.startswith("<r>") and text.endswith("</r>"):
            # As one string, XlsxWriter would take this for its own markup and not escape it.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, column, text, as_text if RISKY.match(text) else None)


def _is_safe_number(cell: object, text: str) -> bool:
    return abs(cell) < 10**MOST_WHOLE_DIGITS if isinstance(cell, int) else fits_a_float(text)
