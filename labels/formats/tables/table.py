"""The base class of every reader, which gives a file as named columns, in blocks of rows."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from labels.formats.faults import BadFile, Faults, listing, quote
from labels.formats.limits import MAX_COLUMNS, MAX_ID_LENGTH, MAX_NAME_LENGTH, MAX_NESTING
from labels.formats.options import FileOptions
from labels.formats.source import FileSource
from labels.formats.values import TOO_DEEP, display, only_value, to_texts
from labels.rules.enums import FieldKind, name_key

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Block:
    rows: Sequence[int]
    # By `name_key`. A column with no value in this block may be absent.
    columns: dict[str, Sequence[object]]

    def texts(self, key: str | None) -> Sequence[str]:
        if key is None or key not in self.columns:
            return [""] * len(self.rows)
        return to_texts(self.columns[key])

    def only(self, places: Sequence[int]) -> Block:
        rows, columns = [self.rows[at] for at in places], self.columns.items()
        return Block(rows, {key: [cells[at] for at in places] for key, cells in columns})


class Table(ABC):
    # Whether cells have types, as in JSON. If not, numbers must be recognised in their text.
    typed = False
    # Whether its items come with reviews, as in another tool's export.
    has_reviews = False
    # Whether it holds reviews whose column `at` is known to be their time.
    has_times = False
    # Whether its reviews replace those that the same people gave in an earlier file.
    has_latest_answers = False
    # Whether it has the columns of our own export of labels.
    is_export = False
    # Whether it only adds to items that exist, and makes none.
    only_adds = False
    # False where the ids are only another tool's numbers, or were made up for it.
    has_own_ids = True
    # Whether the user must say which of the `questions` has the answers.
    is_undecided = False
    # The marks that the file's form suggests for a fraction, where its numbers do not say.
    decimal_marks = "."
    default_id = "id"
    default_label: str | None = None

    def __init__(
        self, source: FileSource, options: FileOptions, classes: Sequence[str] = ()
    ) -> None:
        self.source = source
        self.options = options
        self.classes = classes
        self.class_keys = set(map(name_key, classes))
        self.faults = Faults()
        self._notes: dict[str, str] = {}
        # Each column's first spelling, by `name_key`. A typed table may add some as it is read.
        self.names: dict[str, str] = {}
        self.unnamed: set[str] = set()
        # The kinds that the format knows. The others are inferred.
        self.kinds: dict[str, FieldKind] = {}
        # Columns to hide, each with the rest of a sentence that says why.
        self.hide_reasons: dict[str, str] = {}
        # Columns that a spreadsheet does not display.
        self.hidden_columns: set[str] = set()
        # For a column that comes with a list of its classes, in the order of their codes.
        self.declared_classes: dict[str, Sequence[str]] = {}
        # The names under which another tool's export has people's answers.
        self.questions: list[str] = []
        self.read_header()

    def read_header(self) -> None:  # noqa: B027
        """Learn the columns, in a format that names them before its rows."""

    @abstractmethod
    def blocks(self) -> Iterator[Block]:
        """Read the rows that are not empty, from the start. Bad ones go to `faults` instead."""

    def first_block(self) -> Block | None:
        """Read the first rows, after which JSON too has named its columns."""
        return next(self.blocks(), None)

    def rows(self) -> Iterator[tuple[int, dict[str, object], int]]:
        """Yield each row's number, its cells that are not None, and its size."""
        for block in self.blocks():
            for row, *values in zip(block.rows, *block.columns.values(), strict=True):
                pairs = zip(block.columns, values, strict=True)
                size = sum(len(cell) for cell in values if isinstance(cell, str))
                yield row, {key: cell for key, cell in pairs if cell is not None}, size

    def reviews(self) -> Table:
        return self

    def inherit_from(self, inner: Table) -> None:
        """Share the faults, notes and traits of the table whose cells this one is made of."""
        self.faults, self._notes = inner.faults, inner._notes
        self.has_own_ids, self.is_undecided = inner.has_own_ids, inner.is_undecided
        self.typed, self.decimal_marks = inner.typed, inner.decimal_marks
        self.default_id, self.questions = inner.default_id, inner.questions
        self.hidden_columns, self.declared_classes = inner.hidden_columns, inner.declared_classes

    @property
    def notes(self) -> list[str]:
        return list(self._notes.values())

    def note_once(self, topic: str, sentence: str) -> None:
        self._notes.setdefault(topic, sentence)

    def note_first(self, place: str, finding: str) -> None:
        self.note_once(finding, f"{finding}, first {place}.")

    def report(self, row: int, key: str, cause: str) -> None:
        self.faults.add(row, cause, self.names[key])

    def note_replacement(self, row: int) -> None:
        what = "Characters that cannot be stored (a NUL, or half of an emoji)"
        self.note_first(f"in row {row}", f"{what} were replaced with U+FFFD")

    def storable(self, row: int, value: Any, depth: int = 0) -> Any:
        """Replace the characters that a database refuses, and refuse too deep a value."""
        if isinstance(value, str):
            value, replaced = _UNSTORABLE.subn("\ufffd", value)
            if replaced:
                self.note_replacement(row)
        elif isinstance(value, list | dict) and depth > MAX_NESTING:
            self.faults.stop(row, TOO_DEEP)
        elif isinstance(value, list):
            return [self.storable(row, part, depth + 1) for part in value]
        elif isinstance(value, dict):
            return {
                self.storable(row, name): self.storable(row, part, depth + 1)
                for name, part in value.items()
            }
        return value

    def add_header(self, names: Iterable[str], row: int) -> None:
        for place, name in enumerate(names, 1):
            if self.find(name.strip() or f"column {place}"):
                self.faults.stop(row, "two columns have this name. Rename one.", name)
            self.add_column(name, row, place)

    def add_column(self, name: str, row: int = 0, place: int = 0) -> str:
        """Add a column, and return its key. One with no name is called by its place."""
        if place and not name.strip():
            self.unnamed.add(name := f"column {place}")
        key = name_key(name)
        if len(name.strip()) > MAX_NAME_LENGTH:
            self.faults.stop(row, f"a column's name may have {MAX_NAME_LENGTH} characters.", name)
        self.names.setdefault(key, name.strip())
        if len(self.names) > MAX_COLUMNS:
            self.faults.stop(row, f"a file may have {MAX_COLUMNS:,} columns, and this has more.")
        return key

    def find(self, *names: str) -> str | None:
        """Give the key of the first of these columns that the file has."""
        return next((key for key in map(name_key, names) if key in self.names), None)

    def require(self, name: str, advice: str = "") -> str:
        key = self.find(name)
        if key is None:
            columns = listing(self.names.values())
            raise BadFile(f"The file has no column {quote(name)}. It has {columns}.{advice}")
        return key

    def single_values(self, block: Block, key: str) -> Sequence[str]:
        """Read a column of ids, labels or names, in which a list may hold one value or none."""
        cells = block.columns.get(key, ())
        if self.typed and not {list, dict}.isdisjoint(map(type, cells)):
            cells = list(map(only_value, cells))
            for row, cell in zip(block.rows, cells, strict=True):
                if isinstance(cell, list | dict):
                    self.report(row, key, f"needs one value, and has {quote(display(cell))}.")
            self.faults.check()
            return to_texts(cells)
        return block.texts(key)

    def checked_ids(self, block: Block, key: str) -> Sequence[str]:
        ids = self.single_values(block, key)
        if not all(map(str.strip, ids)) or max(map(len, ids)) > MAX_ID_LENGTH:
            for row, item_id in zip(block.rows, ids, strict=True):
                if not item_id.strip():
                    self.report(row, key, "the id is empty.")
                elif len(item_id) > MAX_ID_LENGTH:
                    self.report(row, key, f"an id may have {MAX_ID_LENGTH} characters.")
        return ids
