"""The apostrophe that stops a spreadsheet from running a CSV cell as a formula."""

import re
from collections.abc import Sequence

# Text that already starts with apostrophes gets one more, so that `unmark` is exact.
RISKY = re.compile(r"'*+(?:[\t\r\n]|\s*+[-=+@－＝＋＠])")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")


def mark(cells: Sequence[str]) -> list[str]:
    could_run, is_number = RISKY.match, _NEGATIVE_NUMBER.fullmatch
    return ["'" + cell if could_run(cell) and not is_number(cell) else cell for cell in cells]


def unmark(cells: Sequence[str]) -> list[str]:
    return [cell[1:] if cell[:1] == "'" and RISKY.match(cell) else cell for cell in cells]
