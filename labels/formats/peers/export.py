"""What the exports share: tasks, each with its data and people's answers."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct, field

from labels.formats.blocks import in_blocks
from labels.formats.faults import BadFile, listing, quote
from labels.formats.limits import MAX_QUESTIONS
from labels.formats.schema.leaks import is_named_like_an_id
from labels.formats.schema.seen import Seen, digest_of
from labels.formats.tables.record_table import Entry, Record, RecordTable
from labels.formats.tables.spool import Spool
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
    values: Record
    """By the name of the question. A tool can ask several about one task."""
    edited_at: str = ""
    is_rejected: bool = False


class PeerTask(Struct):
    row: int
    id: str
    """The tool's own, under which a task may come again with other answers. A sheet's content."""
    data: Record
    answers: list[PeerAnswer]
    size: int
    metadata: Record = field(default_factory=dict)
    """What the tool keeps with a task, and did not put to its reviewers."""


def chosen_in(cell: object, mark: str, class_keys: Collection[str]) -> object:
    """A CSV joins several choices with a mark, which a class may also have in its name."""
    is_joined = isinstance(cell, str) and mark in cell.strip(mark)
    text = display(cell)
    return text.split(mark) if is_joined and name_key(text) not in class_keys else cell


class PeerExport(RecordTable):
    """The items. The first pass over them sets their reviews aside."""

    def __init__(
        self, tool: Tool, table: Table, tasks: Iterable[PeerTask], classes: Sequence[str]
    ) -> None:
        super().__init__(table.source, table.options)
        self.borrow_from(table)
        self.tool, self._tasks = tool, tasks
        self._class_keys = set(map(name_key, classes))
        self._with_classes: set[str] = set()
        self._items, self._answers = Spool(super().blocks()), Spool()
        if tool.name:
            self.note_once("tool", f"This is {tool.name}'s export, with items and reviews.")

    @property
    def has_reviews(self) -> bool:
        return True

    def blocks(self) -> Iterator[Block]:
        return iter(self._items)

    def entries(self) -> Iterator[Entry]:
        seen, count = Seen(), 0
        for tasks in in_blocks(self._tasks, size_of=attrgetter("size")):
            if not count:
                self._find_ids(tasks[0])
            places = range(count, count := count + len(tasks))
            ids, repeats = self._identify(tasks, places, seen)
            rows: list[int] = []
            item_ids: list[str] = []
            for place, item_id, task in zip(places, ids, tasks, strict=True):
                rows += [task.row] * len(task.answers)
                item_ids += [item_id] * len(task.answers)
                if place not in repeats:
                    yield task.row, self._record(task, item_id), task.size
            if rows:
                self._set_aside(rows, item_ids, [each for task in tasks for each in task.answers])

    def reviews(self) -> Table:
        for _ in self.blocks():
            pass
        self.faults.check()
        return _Reviews(self, self._answers, self._question())

    def note_stand_in(self, name: str) -> None:
        """Two people's files would otherwise pass for one person's."""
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
        self, tasks: list[PeerTask], places: range, seen: Seen
    ) -> tuple[list[str], set[int]]:
        """The items' ids, and the places of the tasks that only bring more answers."""
        if self.has_own_ids:
            cells = ((task.data | task.metadata).get(self.default_id) for task in tasks)
            ids = [display(only_value(cell)) for cell in cells]
        elif self.tool.is_sheet:
            ids = seen.content_ids([task.id for task in tasks], places)
        else:
            ids = [task.id or self._content_id(task) for task in tasks]
        # An id that comes again with other content is no repeat, and refuses the file.
        keys = [f"{key} {hash(display(task.data))}" for key, task in zip(ids, tasks, strict=True)]
        return ids, set(seen.repeats(keys, places))

    def _content_id(self, task: PeerTask) -> str:
        if not any(map(display, task.data.values())):
            self.faults.add(task.row, "the task has neither an id nor any content.")
        return digest_of(display(task.data))

    def _record(self, task: PeerTask, item_id: str) -> Record:
        for name in task.metadata:
            self.withheld[name_key(name)] = f"is {self.tool.name}'s metadata"
        return task.data | task.metadata | ({} if self.has_own_ids else {"id": item_id})

    def _set_aside(self, rows: list[int], item_ids: list[str], answers: list[PeerAnswer]) -> None:
        people = [each.reviewer for each in answers]
        if None in people:
            people = [self.tool.name if name is None else name for name in people]
            self.note_stand_in(self.tool.name or "")
        columns: dict[str, Sequence[object]] = {
            "item_id": item_ids,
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
            if not self._class_keys.isdisjoint(map(name_key, set(map(display, values)))):
                self._with_classes.add(question)
        self._answers.add(Block(rows, columns))

    def _question(self) -> str:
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
            raise BadFile(
                f"The answers could be in {listing(found)}. Name one with --label-column."
            )
        if found and self.tool.name:
            self.note_once("question", f"The answers are those under {quote(found[0])}.")
        if others := [name for name in names if name not in found]:
            self.note_once("questions", f"Left out, as answers of other kinds: {listing(others)}.")
        return found[0] if found else "label"


class _Reviews(Table):
    typed = True
    has_times = True

    def __init__(self, export: PeerExport, answers: Spool, question: str) -> None:
        super().__init__(export.source, export.options)
        self._answers, self._question = answers, question
        self._is_sheet = export.tool.is_sheet
        self.has_latest_answers = export.tool.allows_corrections
        self.names = {"item_id": "id", "reviewer": "reviewer", "label": question, "at": "at"}

    def blocks(self) -> Iterator[Block]:
        for block in self._answers:
            answers = block.columns.get(_ANSWERS_TO + self._question, [None] * len(block.rows))
            pairs = list(zip(answers, block.columns["is_rejected"], strict=True))
            block.columns["label"] = [None if is_rejected else each for each, is_rejected in pairs]
            block.columns["rejected"] = [
                each if is_rejected else None for each, is_rejected in pairs
            ]
            if not self._is_sheet:
                yield block
                continue
            people = block.texts("reviewer")
            for person in dict.fromkeys(people):
                # So that a fault names the column that it is in.
                self.names["label"] = person
                yield block.only([at for at, name in enumerate(people) if name == person])
