"""Turning another tool's tasks, each with its data and answers, into items and reviews."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct, field

from labels.formats.blocks import in_blocks
from labels.formats.faults import BadFile, listing, quote
from labels.formats.limits import MAX_QUESTIONS
from labels.formats.schema.duplicates import DuplicateFinder, digest_of
from labels.formats.schema.leaks import is_named_like_an_id
from labels.formats.tables.block_cache import BlockCache
from labels.formats.tables.record_table import JsonObject, RecordRow, RecordTable
from labels.formats.tables.table import Block, Table
from labels.formats.values import display, only_value
from labels.rules.enums import name_key

USUAL_QUESTIONS = ("label", "choice", "sentiment", "class", "category")
REMARK_NAME = re.compile(r"(.*[ _.:-])?(notes?|comments?|remarks?|reason|why|explanation|feedback)")
# Before a question, so that its name cannot be that of another column.
_ANSWERS_TO = "?"


class Tool(NamedTuple):
    name: str | None
    """None for a table that no known tool wrote."""
    allows_corrections: bool = False
    """People can change their answers there, so another in a later export is a correction."""
    is_sheet: bool = False
    """Each person has a column, and two rows with the same content are two items."""


class PeerAnswer(Struct):
    reviewer: str | None
    """None where the tool does not record people."""
    at: str
    values: JsonObject
    """By the name of the question. A tool can ask several about one task."""
    edited_at: str = ""
    is_rejected: bool = False


class PeerTask(Struct):
    row: int
    id: str
    """The tool's own, under which a task may come again with other answers. A sheet's content."""
    data: JsonObject
    answers: list[PeerAnswer]
    size: int
    metadata: JsonObject = field(default_factory=dict)
    """What the tool keeps with a task, and did not put to its reviewers."""


def split_choices(cell: object, mark: str, table: Table) -> object:
    """Split the choices that a CSV has joined with a mark, unless the whole is a class."""
    is_joined = isinstance(cell, str) and mark in cell.strip(mark)
    text = display(cell)
    return text.split(mark) if is_joined and name_key(text) not in table.class_keys else cell


class PeerExport(RecordTable):
    """The table of items. The first pass over them caches their answers, for `reviews`."""

    has_reviews = True

    def __init__(self, tool: Tool, table: Table, tasks: Iterable[PeerTask]) -> None:
        super().__init__(table.source, table.options, table.classes)
        self.inherit_from(table)
        self.tool, self._tasks = tool, tasks
        self._with_classes: set[str] = set()
        self._items, self._answers = BlockCache(super().blocks()), BlockCache()
        if tool.name:
            self.note_once("tool", f"This is {tool.name}'s export, with items and reviews.")

    def blocks(self) -> Iterator[Block]:
        return iter(self._items)

    def records(self) -> Iterator[RecordRow]:
        duplicates, count = DuplicateFinder(), 0
        for tasks in in_blocks(self._tasks, size_of=attrgetter("size")):
            if not count:
                self._find_ids(tasks[0])
            places = range(count, count := count + len(tasks))
            ids, repeats = self._identify(tasks, places, duplicates)
            for place, item_id, task in zip(places, ids, tasks, strict=True):
                if place not in repeats:
                    yield task.row, self._record(task, item_id), task.size
            self._cache_answers(tasks, ids)

    def reviews(self) -> Table:
        for _ in self.blocks():
            pass
        self.faults.check()
        return _Reviews(self, self._answers, self._question())

    def note_default_reviewer(self, name: str) -> None:
        """Say what the reviewer is called, or two people's files would pass for one person's."""
        if not self.options.reviewer:
            sentence = f"The reviewer is called {quote(name)}. Name the person with --reviewer."
            self.note_once("reviewer", sentence)

    def _find_ids(self, task: PeerTask) -> None:
        wanted = self.options.id_column
        by_key = {name_key(name): name for name in (*task.data, *task.metadata)}
        if name := by_key.get(name_key(wanted or "id")):
            self.default_id = name
        elif wanted and name_key(wanted) != "id":
            columns = listing(["id", *by_key.values()])
            raise BadFile(f"The items have no column {quote(wanted)}. They have {columns}.")
        elif not wanted and len(names := list(filter(is_named_like_an_id, task.data))) == 1:
            self.default_id = names[0]
            self.note_once("ids", f"The ids are from {quote(names[0])}. --id-column names others.")
        else:
            self.has_own_ids = False
            is_numbered = self.tool.name and task.id
            origin = f"{self.tool.name}'s" if is_numbered else "made from the content"
            if not wanted:
                self.note_once("ids", f"The ids are {origin}. Name your own with --id-column.")

    def _identify(
        self, tasks: list[PeerTask], places: range, duplicates: DuplicateFinder
    ) -> tuple[list[str], set[int]]:
        """Give the items' ids, and the places of the tasks that only bring more answers."""
        if self.has_own_ids:
            cells = ((task.data | task.metadata).get(self.default_id) for task in tasks)
            ids = [display(only_value(cell)) for cell in cells]
        elif self.tool.is_sheet:
            ids = duplicates.content_ids([task.id for task in tasks], places)
        else:
            ids = [task.id or self._content_id(task) for task in tasks]
        # An id that comes again with other content is no repeat, and refuses the file.
        keys = [f"{key} {hash(display(task.data))}" for key, task in zip(ids, tasks, strict=True)]
        return ids, set(duplicates.repeats(keys, places))

    def _content_id(self, task: PeerTask) -> str:
        if not any(map(display, task.data.values())):
            self.faults.add(task.row, "the task has neither an id nor any content.")
        return digest_of(display(task.data))

    def _record(self, task: PeerTask, item_id: str) -> JsonObject:
        for name in task.metadata:
            self.hide_reasons[name_key(name)] = f"is {self.tool.name}'s metadata"
        return task.data | task.metadata | ({} if self.has_own_ids else {"id": item_id})

    def _cache_answers(self, tasks: list[PeerTask], ids: list[str]) -> None:
        if not (answers := [each for task in tasks for each in task.answers]):
            return
        people = [each.reviewer for each in answers]
        if None in people:
            people = [self.tool.name if name is None else name for name in people]
            self.note_default_reviewer(self.tool.name or "")
        columns: dict[str, Sequence[object]] = {
            "item_id": [key for key, task in zip(ids, tasks, strict=True) for _ in task.answers],
            "reviewer": people,
            "at": [each.at for each in answers],
            "edited_at": [each.edited_at for each in answers],
            "is_rejected": [each.is_rejected for each in answers],
        }
        for question in dict.fromkeys(chain.from_iterable(each.values for each in answers)):
            values = [only_value(each.values.get(question)) for each in answers]
            columns[_ANSWERS_TO + question] = values
            if question not in self.questions:
                self.questions.append(question)
            if len(self.questions) > MAX_QUESTIONS:
                raise BadFile(f"An export may answer {MAX_QUESTIONS} questions, and this has more.")
            if not self.class_keys.isdisjoint(map(name_key, set(map(display, values)))):
                self._with_classes.add(question)
        self._answers.add(Block([task.row for task in tasks for _ in task.answers], columns))

    def _question(self) -> str:
        """Choose the question whose answers are the reviews."""
        names = self.questions
        if self.is_undecided:
            found = names
        elif wanted := self.options.label_column:
            found = [name for name in names if name_key(name) == name_key(wanted)]
            if not found and (names or self.find(wanted)):
                advice = f"They are in {listing(names)}. Correct" if names else "Leave out"
                raise BadFile(f"No answer is in {quote(wanted)}. {advice} --label-column.")
        else:
            found = [name for name in names if name in self._with_classes] or names
            found = [name for name in found if name_key(name) in USUAL_QUESTIONS] or found
            found = [name for name in found if not REMARK_NAME.fullmatch(name_key(name))] or found
        if len(found) > 1 or self.is_undecided:
            advice = "Name one with --label-column."
            raise BadFile(f"The answers could be in {listing(found)}. {advice}")
        if found and self.tool.name:
            self.note_once("question", f"The answers are those under {quote(found[0])}.")
        if others := [name for name in names if name not in found]:
            self.note_once("questions", f"Left out, as answers of other kinds: {listing(others)}.")
        return found[0] if found else "label"


class _Reviews(Table):
    typed = True
    has_times = True

    def __init__(self, export: PeerExport, answers: BlockCache, question: str) -> None:
        super().__init__(export.source, export.options)
        self._answers, self._question = answers, question
        self._is_sheet = export.tool.is_sheet
        self.has_latest_answers = export.tool.allows_corrections
        self.names = {"item_id": "id", "reviewer": "reviewer", "label": question, "at": "at"}

    def blocks(self) -> Iterator[Block]:
        for block in self._answers:
            answers = block.columns.get(_ANSWERS_TO + self._question, [None] * len(block.rows))
            pairs = list(zip(answers, block.columns["is_rejected"], strict=True))
            block.columns["label"] = [None if rejected else each for each, rejected in pairs]
            block.columns["rejected"] = [each if rejected else None for each, rejected in pairs]
            if not self._is_sheet:
                yield block
                continue
            people = block.texts("reviewer")
            for person in dict.fromkeys(people):
                # So that a fault names the column that it is in.
                self.names["label"] = person
                yield block.only([at for at, name in enumerate(people) if name == person])
