"""What every format gives to the readers of items and reviews: named columns, in blocks."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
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
        columns = self.columns.items()
        return Block(
            [self.rows[at] for at in places],
            {key: [cells[at] for at in places] for key, cells in columns},
        )


class Table(ABC):
    # Whether a cell of text is text. If not, numbers must be recognised in it.
    typed = False
    # Whether it holds reviews whose column `at` is known to be their time.
    has_times = False
    # Whether its reviews replace those that the same people gave in an earlier file.
    has_latest_answers = False

    def __init__(self, source: FileSource, options: FileOptions) -> None:
        self.source = source
        self.options = options
        self.faults = Faults()
        # Each column's first spelling, by `name_key`. A typed table may add some as it is read.
        self.names: dict[str, str] = {}
        self.unnamed: set[str] = set()
        self.is_export = False
        # The marks that the file's form suggests for a fraction, where its numbers do not say.
        self.decimal_marks = "."
        self._notes: dict[str, str] = {}

        # What the format knows, where a plain table leaves it to the user or to inference.
        self.default_id = "id"
        self.has_own_ids = True
        """False where the ids are only another tool's numbers, or were made up for it."""
        self.default_label: str | None = None
        self.kinds: dict[str, FieldKind] = {}
        self.withheld: dict[str, str] = {}
        """Columns to hide, each with the rest of a sentence that says why."""
        self.hidden_columns: set[str] = set()
        """Those that a spreadsheet does not display."""
        self.declared_classes: dict[str, Sequence[str]] = {}
        """For a column that comes with a list of its classes, in the order of their codes."""
        self.only_adds = False
        """It adds to items that exist, and makes none."""
        self.questions: list[str] = []
        """Where another tool's export has people's answers."""
        self.is_undecided = False
        """The file does not show which of the `questions` has them, so the user must."""

    @abstractmethod
    def blocks(self) -> Iterator[Block]:
        """The rows that are not empty, from the start. Bad ones go to `faults` instead."""

    def rows(self) -> Iterator[tuple[int, dict[str, object], int]]:
        """Each row's number, its cells that are not gaps, and its size."""
        for block in self.blocks():
            for row, *values in zip(block.rows, *block.columns.values(), strict=True):
                pairs = zip(block.columns, values, strict=True)
                size = sum(len(cell) for cell in values if isinstance(cell, str))
                yield row, {key: cell for key, cell in pairs if cell is not None}, size

    @property
    def has_reviews(self) -> bool:
        """Whether its items come with reviews, as in another tool's export."""
        return False

    def reviews(self) -> Table:
        return self

    def borrow_from(self, inner: Table) -> None:
        """For a table that is made of another's cells, and reports their faults as its own."""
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

    def note_replacement(self, row: int) -> None:
        self.note_once(
            "replacement",
            "Characters that cannot be stored (a NUL, or half of an emoji) were replaced "
            f"with U+FFFD, first in row {row}.",
        )

    def storable(self, row: int, value: Any, depth: int = 0) -> Any:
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

    def add_unnamed_column(self, place: int, row: int) -> str:
        self.unnamed.add(key := self.add_column(f"column {place}", row))
        return key

    def add_column(self, name: str, row: int) -> str:
        key = name_key(name)
        if len(name.strip()) > MAX_NAME_LENGTH:
            self.faults.stop(row, f"a column's name may have {MAX_NAME_LENGTH} characters.", name)
        self.names.setdefault(key, name.strip())
        if len(self.names) > MAX_COLUMNS:
            self.faults.stop(row, f"a file may have {MAX_COLUMNS:,} columns, and this has more.")
        return key

    def find(self, *names: str) -> str | None:
        """The key of the first of these columns that the file has."""
        return next((key for key in map(name_key, names) if key in self.names), None)

    def require(self, name: str, advice: str = "") -> str:
        key = self.find(name)
        if key is None:
            columns = listing(self.names.values())
            raise BadFile(f"The file has no column {quote(name)}. It has {columns}.{advice}")
        return key

    def single_values(self, block: Block, key: str) -> Sequence[str]:
        """A column of ids, labels or names, in which a list may hold one value or none."""
        cells = block.columns.get(key, ())
        if self.typed and not {list, dict}.isdisjoint(map(type, cells)):
            cells = list(map(only_value, cells))
            for row, cell in zip(block.rows, cells, strict=True):
                if isinstance(cell, list | dict):
                    cause = f"needs one value, and has {quote(display(cell))}."
                    self.faults.add(row, cause, self.names[key])
            self.faults.check()
            return to_texts(cells)
        return block.texts(key)

    def checked_ids(self, block: Block, key: str) -> Sequence[str]:
        ids = self.single_values(block, key)
        if not all(map(str.strip, ids)) or max(map(len, ids)) > MAX_ID_LENGTH:
            for row, item_id in zip(block.rows, ids, strict=True):
                if not item_id.strip():
                    self.faults.add(row, "the id is empty.", self.names[key])
                elif len(item_id) > MAX_ID_LENGTH:
                    cause = f"an id may have {MAX_ID_LENGTH} characters."
                    self.faults.add(row, cause, self.names[key])
        return ids
