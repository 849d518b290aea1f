"""What every format gives to the readers of items and reviews: named columns, in blocks."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from labels.formats.faults import BadFile, Faults, listing, quote
from labels.formats.limits import MAX_COLUMNS, MAX_ID_LENGTH, MAX_NAME_LENGTH
from labels.formats.options import FileOptions
from labels.formats.values import to_texts
from labels.rules.words import name_key


@dataclass(frozen=True)
class Block:
    rows: Sequence[int]
    # By `name_key`. A column with no value in this block may be absent.
    columns: dict[str, Sequence[object]]

    def texts(self, key: str | None) -> Sequence[str]:
        if key is None or key not in self.columns:
            return [""] * len(self.rows)
        return to_texts(self.columns[key])


class Table(ABC):
    # Whether cells carry their own types. If not, all are text, and numbers must be recognised.
    typed = False

    def __init__(self, path: Path, options: FileOptions) -> None:
        self.path = path
        self.options = options
        self.faults = Faults()
        # Each column's first spelling, by `name_key`. A typed table may add some as it is read.
        self.names: dict[str, str] = {}
        self.unnamed: set[str] = set()
        self.is_export = False
        # The marks that the file's form suggests for a fraction, where its numbers do not say.
        self.decimal_marks = "."
        self._notes: dict[str, str] = {}

    @abstractmethod
    def blocks(self) -> Iterator[Block]:
        """The rows that are not empty, from the start. Bad ones go to `faults` instead."""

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
        """A column of ids, labels or names, which a list or an object cannot be."""
        cells = block.columns.get(key, ())
        if self.typed and not {list, dict}.isdisjoint(map(type, cells)):
            for row, cell in zip(block.rows, cells, strict=True):
                if isinstance(cell, list | dict):
                    self.faults.add(row, "needs one value, not a list or object.", self.names[key])
            self.faults.check()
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
