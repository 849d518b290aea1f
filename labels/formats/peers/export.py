"""What the exports share: tasks, each with its data and people's answers."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter

from msgspec import Struct

from labels.formats.blocks import in_blocks
from labels.formats.faults import BadFile, listing, quote
from labels.formats.leaks import is_named_like_an_id
from labels.formats.limits import MAX_QUESTIONS
from labels.formats.record_table import Entry, Record, RecordTable
from labels.formats.seen import Seen
from labels.formats.spool import Spool
from labels.formats.table import Block, Table
from labels.formats.values import display, only_value
from labels.rules.words import name_key

_USUAL_QUESTIONS = ("label", "choice", "sentiment", "class", "category")
# Before a question, so that its name cannot be that of another column.
_ANSWERS_TO = "?"


class Answer(Struct):
    reviewer: str
    at: str
    values: Record
    """By the name of the question. A tool can ask several about one task."""


class Task(Struct):
    row: int
    id: str
    """The tool's own, under which a task may come again with other answers. A sheet's content."""
    data: Record
    answers: list[Answer]
    size: int


class PeerExport(RecordTable):
    """The items. The first pass over them sets their reviews aside."""

    def __init__(
        self, tool: str | None, table: Table, tasks: Iterable[Task], classes: Sequence[str]
    ) -> None:
        """With no tool it is a sheet, in which each person has a column."""
        super().__init__(table.source, table.options)
        self.borrow_from(table)
        self.tool, self._tasks = tool, tasks
        self._class_keys = set(map(name_key, classes))
        self._with_classes: set[str] = set()
        self._items, self._answers = Spool(super().blocks()), Spool()
        if tool:
            self.note_once("tool", f"This is {tool}'s export, with items and reviews.")

    @property
    def has_reviews(self) -> bool:
        return True

    def blocks(self) -> Iterator[Block]:
        return iter(self._items)

    def entries(self) -> Iterator[Entry]:
        seen, count, id_name = Seen(), 0, ""
        for tasks in in_blocks(self._tasks, size_of=attrgetter("size")):
            id_name = id_name if count else self._find_id(tasks[0].data)
            places = range(count, count := count + len(tasks))
            keys = [task.id for task in tasks]
            if self.tool is None:
                keys = seen.content_ids(keys, places)
            repeats = seen.repeats(keys, places) if self.tool else {}
            rows: list[int] = []
            item_ids: list[str] = []
            for place, key, task in zip(places, keys, tasks, strict=True):
                record = task.data if id_name else {**task.data, "id": key}
                item_id = display(only_value(record.get(id_name or "id")))
                rows += [task.row] * len(task.answers)
                item_ids += [item_id] * len(task.answers)
                if place not in repeats:
                    yield task.row, record, task.size
            if rows:
                self._set_aside(rows, item_ids, [each for task in tasks for each in task.answers])

    def reviews(self) -> Table:
        """Call this after a pass over the items."""
        return _Reviews(self, self._answers, self._question())

    def _find_id(self, data: Record) -> str:
        """The name of the user's own ids among the data, or nothing."""
        by_key = {name_key(name): name for name in data}
        wanted = name_key(self.options.id_column or "id")
        if wanted in by_key or self.options.id_column:
            return by_key.get(wanted, "")
        names = list(filter(is_named_like_an_id, data))
        if len(names) == 1:
            self.default_id = names[0]
            self.note_once("ids", f"The ids are from {quote(names[0])}. --id-column names others.")
            return names[0]
        origin = f"{self.tool}'s" if self.tool else "made from the content"
        self.note_once("ids", f"The ids are {origin}. Name your own with --id-column.")
        return ""

    def _set_aside(self, rows: list[int], item_ids: list[str], answers: list[Answer]) -> None:
        columns: dict[str, Sequence[object]] = {
            "item_id": item_ids,
            "reviewer": [each.reviewer for each in answers],
            "at": [each.at for each in answers],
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
        if wanted := self.options.label_column:
            found = [name for name in names if name_key(name) == name_key(wanted)]
            if names and not found:
                raise BadFile(f"No answer is in {quote(wanted)}. They are in {listing(names)}.")
        else:
            found = [name for name in names if name in self._with_classes] or names
            found = [name for name in found if name_key(name) in _USUAL_QUESTIONS] or found
        if len(found) > 1:
            raise BadFile(
                f"The answers could be in {listing(found)}. Name one with --label-column."
            )
        if others := [name for name in names if name not in found]:
            self.note_once("questions", f"Left out, as answers of other kinds: {listing(others)}.")
        return found[0] if found else "label"


class _Reviews(Table):
    typed = True
    has_times = True

    def __init__(self, export: PeerExport, answers: Spool, question: str) -> None:
        super().__init__(export.source, export.options)
        self._answers, self._question = answers, question
        self._is_sheet = export.tool is None
        self.names = {"item_id": "id", "reviewer": "reviewer", "label": question, "at": "at"}

    def blocks(self) -> Iterator[Block]:
        for block in self._answers:
            nothing = [None] * len(block.rows)
            block.columns["label"] = block.columns.get(_ANSWERS_TO + self._question, nothing)
            if not self._is_sheet:
                yield block
                continue
            people = block.texts("reviewer")
            for person in dict.fromkeys(people):
                # So that a fault names the column that it is in.
                self.names["label"] = person
                yield block.only([at for at, name in enumerate(people) if name == person])
