"""Telling the columns of answers from those of data, in a table with one answer to a row.

Data is the same in all of a task's rows, and is there also where nobody has answered. Where
people always agree, or each task has one answer, only names and values are left to go by.
"""

from array import array
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import compress

from labels.formats.peers.export import REMARK_NAME, USUAL_QUESTIONS
from labels.formats.schema.duplicates import DuplicateFinder
from labels.formats.schema.numbers import is_missing
from labels.formats.schema.profile import ColumnProfile
from labels.formats.tables.table import Block, Table
from labels.formats.values import display, only_value
from labels.rules.enums import FieldKind, name_key


class ColumnRoles:
    def __init__(
        self,
        table: Table,
        task_key: str,
        reviewer_key: str | None,
        is_own: Callable[[str], bool],
        read: Callable[[object], object] = lambda cell: cell,
    ) -> None:
        """Read the table. `is_own` marks the tool's columns, and `read` decodes its answers."""
        self.table = table
        self.task_key = task_key
        self._read = read
        self.repeats = 0
        """How many rows are a task's second or later."""
        self.tool_encoded: set[str] = set()
        self._samples: dict[str, ColumnProfile] = {}
        self._in_unanswered_rows: set[str] = set()
        self._differing: Counter[str] = Counter()
        hashes: dict[str, array[int]] = {}
        duplicates, count = DuplicateFinder(), 0
        for block in table.blocks():
            tasks, people = block.texts(task_key), block.texts(reviewer_key or task_key)
            unanswered = [is_missing(name) for name in people]
            places = range(count, count := count + len(tasks))
            firsts = [(at, first) for at, (first, _) in duplicates.repeats(tasks, places).items()]
            self.repeats += len(firsts)
            for key in block.columns.keys() - hashes.keys() - {task_key, reviewer_key}:
                if not is_own(key):
                    hashes[key] = array("q", [hash("")]) * places.start
            for key, own in hashes.items():
                own.extend(map(hash, texts := block.texts(key)))
                self._differing[key] += sum(own[at] != own[first] for at, first in firsts)
                if not all(map(is_missing, compress(texts, unanswered))):
                    self._in_unanswered_rows.add(key)
                if key not in self._samples and any(map(str.strip, texts)):
                    self._take_sample(block, key, tasks)
        table.faults.check()
        self.keys = [key for key in table.names if key in self._samples]
        self.varying = list(filter(self._varies, self.keys))
        self.constant = [key for key in self.keys if key not in self.varying]

    def is_prose(self, key: str) -> bool:
        return key in self._samples and self._samples[key].kind == FieldKind.TEXT

    def remarks(self) -> list[str]:
        """Find the columns for people's comments. Unlike a task's text, they have empty cells."""
        named = filter(REMARK_NAME.fullmatch, self._answerable())
        return [key for key in named if self._samples[key].filled < self._samples[key].rows]

    def choice_like(self, marked: Collection[str]) -> list[str]:
        """Find the columns that may hold choices. The tool has `marked` some as its questions."""
        remarks = self.remarks()
        others = [key for key in self._answerable() if key not in remarks]
        return [key for key in others if key in marked or self._looks_chosen(key)]

    def find_answers(self, marked: Collection[str]) -> tuple[list[str], bool]:
        """Find the columns that may hold the classes, and say whether the first surely does."""
        class_keys, choice_like = self.table.class_keys, self.choice_like(marked)
        fitting = [
            key
            for key in self._answerable()
            if (values := self._values(key)) & class_keys
            and (key in choice_like or values <= class_keys)
        ]
        pool = fitting or choice_like
        # A number that varies may only say how sure each person was.
        proven = [
            key
            for key in pool
            if key in marked
            or (key in self.varying and (fitting or self._samples[key].kind != FieldKind.NUMBER))
        ]
        if proven:
            found = [key for key in proven if key in USUAL_QUESTIONS] or proven
            return found, len(found) == 1
        usual = [key for key in pool if key in USUAL_QUESTIONS]
        if usual and not fitting:
            # A column that is the same for every task is a rival only if it may be an answer.
            named = set().union(*map(self._values, usual))
            pool = [
                key
                for key in pool
                if len(own := self._values(key)) > 1 or own & named or key in usual
            ]
        return pool or self._answerable(), len(pool) == 1 and bool(fitting or usual or self.repeats)

    def _answerable(self) -> list[str]:
        filled = (key for key in self.keys if self._samples[key].filled)
        return [key for key in filled if key not in self._in_unanswered_rows]

    def _take_sample(self, block: Block, key: str, tasks: Sequence[str]) -> None:
        cells = [self._read(cell) for cell in block.columns[key]]
        if cells != list(block.columns[key]):
            self.tool_encoded.add(key)
        pairs = dict.fromkeys(zip(tasks, map(display, map(only_value, cells)), strict=True))
        profile = self._samples[key] = ColumnProfile(key, None, typed=False)
        profile.add(Block(range(len(pairs)), {key: [text for _, text in pairs]}), None, ())

    def _varies(self, key: str) -> bool:
        """Whether a task's rows differ here. A text that only a few spell otherwise does not."""
        sample, count = self._samples[key], self._differing[key]
        is_content = self.is_prose(key) and sample.filled == sample.rows
        return count > (self.repeats / 2 if is_content else 0)

    def _values(self, key: str) -> set[str]:
        return {name_key(text) for text in self._samples[key].values or () if not is_missing(text)}

    def _looks_chosen(self, key: str) -> bool:
        sample = self._samples[key]
        if key in USUAL_QUESTIONS:
            return True
        if sample.values is None or key.endswith(("_id", " id", ".id")) or key == "id":
            return False
        return sample.kind == FieldKind.CATEGORY or len(sample.values) < sample.filled
