"""Refusing a file, with enough faults at once that the user need not find them one by one."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import NoReturn

from labels.errors import Invalid

SHOWN_FAULTS = 10


class BadFile(Invalid):
    """The file cannot be imported. The message has one line for each fault."""


class Faults:
    def __init__(self) -> None:
        self._found: set[tuple[int, str]] = set()

    def add(self, row: int, cause: str, column: str | None = None) -> None:
        place = f"Row {row}" if column is None else f"Row {row}, column {quote(column)}"
        self._found.add((row, f"{place}: {cause}"))
        if len(self._found) > SHOWN_FAULTS:
            self._refuse()

    def stop(self, row: int, cause: str, column: str | None = None) -> NoReturn:
        """Refuse the file now, since it cannot be read past this fault."""
        self.add(row, cause, column)
        self._refuse()

    def check(self) -> None:
        if self._found:
            self._refuse()

    def _refuse(self) -> NoReturn:
        lines = [line for _, line in sorted(self._found)]
        if len(lines) > SHOWN_FAULTS:
            lines[SHOWN_FAULTS:] = ["There are more faults than these."]
        raise BadFile("\n".join(lines)) from None


@contextmanager
def naming_file(file_name: str) -> Iterator[None]:
    """Put the file's name before any refusal, where the import has several files."""
    try:
        yield
    except BadFile as fault:
        raise BadFile(f"{file_name}: {fault}") from None


def quote(text: str) -> str:
    """Quote a value from the file, so that it is safe to print and short enough to read."""
    return repr(text if len(text) <= 60 else text[:60] + "…")


def listing(names: Collection[str], most: int = 20) -> str:
    shown = ", ".join(map(quote, islice(names, most)))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
