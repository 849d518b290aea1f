"""Tables with one judgment to a row, in each of which the item's fields come again."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from labels.formats.export_columns import looks_like_reviews
from labels.formats.faults import BadFile, listing
from labels.formats.peers.column_roles import ColumnRoles
from labels.formats.peers.export import PeerAnswer, PeerExport, PeerTask, Tool
from labels.formats.schema.leaks import is_named_like_an_id
from labels.formats.schema.reviews import ID_COLUMNS, REVIEWER_COLUMNS, is_named_like_an_outcome
from labels.formats.tables.record_table import JsonObject
from labels.formats.tables.table import Table
from labels.formats.values import display
from labels.rules.enums import name_key

# Where each item has one row, only its name shows that such a column is about the judgment.
_DETAIL_NAME = re.compile(
    r"(.*[ _.-])?(at|time|timestamp|date|duration|seconds|confidence|notes?|comments?|status)"
    r"|(reviewer|annotator|worker)[ _.-].*"
)
# Makes an answer from a row's cells by key, and those of them that are answers by name.
type AnswerReader = Callable[[JsonObject, JsonObject], PeerAnswer | None]


def read_export(
    tool: Tool,
    table: Table,
    task_key: str | None,
    fields: dict[str, str],
    answers: Collection[str],
    read_answer: AnswerReader,
) -> PeerExport:
    """Read each row as a task with one answer. `fields` and `answers` are the columns' keys."""
    id_column = table.options.id_column
    if id_column and (key := name_key(id_column)) != "id":
        named = fields | {key: id_column} if key == task_key else fields
        if key in named:
            id_column = None if _is_content(table, key, task_key, fields) else named[key]
        fields = named

    def tasks() -> Iterator[PeerTask]:
        number_key = task_key if task_key not in fields else None
        for row, cells, size in table.rows():
            data = {name: cells[key] for key, name in fields.items() if key in cells}
            given = {table.names[key]: cells[key] for key in answers if cells.get(key, "") != ""}
            answer = read_answer(cells, given)
            number = display(cells.get(number_key)) if number_key else ""
            if number or any(map(display, data.values())) or (answer and answer.values):
                yield PeerTask(row, number, data, [answer] if answer else [], size)

    export = PeerExport(tool, table, tasks())
    export.options = replace(table.options, id_column=id_column)
    return export


def read_export_inferring_answers(
    tool: Tool, roles: ColumnRoles, marked: Collection[str], read_answer: AnswerReader
) -> PeerExport:
    """Read the export of a tool whose header does not say which columns are answers."""
    table = roles.table
    if wanted := table.options.label_column:
        found, is_sure = [table.require(wanted)], True
    else:
        found, is_sure = roles.find_answers(marked)
    answers = dict.fromkeys([*found, *roles.varying, *roles.remarks(), *marked] if is_sure else ())
    fields = {key: table.names[key] for key in roles.constant if key not in answers}
    export = read_export(tool, table, roles.task_key, fields, answers, read_answer)
    if is_sure:
        export.options = replace(export.options, label_column=table.names[found[0]])
    elif found:
        export.questions += [table.names[key] for key in found]
        export.is_undecided = True
    return export


def reviewer_key(table: Table, usual: str) -> str:
    named = table.options.reviewer_column
    return table.require(named) if named else usual


def id_key_of(table: Table) -> str | None:
    """Find the id column of a table of reviews that may also have its items' content."""
    keys = _three_columns(table)
    if keys and (set(table.names) - set(keys) or _has_sentences(table, keys[0])):
        return keys[0]
    return None


def detect(
    table: Table, known_fields: Collection[str] | None, *, lists_images: bool = False
) -> PeerExport | None:
    """Read plain reviews that bring their items. A project with items takes only its own fields."""
    if not (keys := _three_columns(table)):
        return None
    id_key, person_key, label_key = keys
    roles = ColumnRoles(table, id_key, person_key, label_key.__eq__)
    content = [key for key in roles.constant if key not in table.unnamed]
    if known_fields is None:
        prose = set(filter(roles.is_prose, content)) if roles.repeats else ()
        content = [key for key in content if key in prose or not _DETAIL_NAME.fullmatch(key)]
    else:
        content = [key for key in content if key in map(name_key, known_fields)]
    is_bare = all(is_named_like_an_id(key) or is_named_like_an_outcome(key) for key in content)
    if is_bare and not (lists_images or _has_sentences(table, id_key)):
        return None
    if unused := [table.names[key] for key in roles.keys if key not in content]:
        table.note_once("unused", f"Left out, as no part of an item: {listing(unused)}.")

    def read_answer(cells: JsonObject, _: JsonObject) -> PeerAnswer:
        person = display(cells.get(person_key or ""))
        return PeerAnswer(person, "", {table.names[label_key]: cells.get(label_key)})

    table.options = replace(table.options, id_column=table.names[id_key])
    fields = {key: table.names[key] for key in (id_key, *content)}
    return read_export(Tool(None), table, None, fields, (), read_answer)


def _three_columns(table: Table) -> tuple[str, str | None, str] | None:
    """Find the keys of the id, the reviewer and the label."""
    table.first_block()
    options = table.options
    id_key = table.find(options.id_column) if options.id_column else table.find(*ID_COLUMNS)
    named = options.reviewer_column
    person = table.find(named) if named else table.find(*REVIEWER_COLUMNS)
    label_key = table.find(options.label_column or "label")
    is_ours = looks_like_reviews(table.names)
    if is_ours or not (id_key and label_key and (person or options.reviewer)):
        return None
    if len({id_key, person, label_key}) < 3:
        raise BadFile("The id, the reviewer and the label each need a column of their own.")
    return id_key, person, label_key


def _is_content(table: Table, key: str, task_key: str | None, fields: Collection[str]) -> bool:
    """Whether the column named as the id is what people read, and so must stay a field."""
    is_all = list(fields) == [key] and not is_named_like_an_id(key)
    has_sentences = _has_sentences(table, key)
    return (is_all and has_sentences) if task_key else (is_all or has_sentences)


def _has_sentences(table: Table, key: str) -> bool:
    block = table.first_block()
    texts = block.texts(key) if block and not is_named_like_an_id(key) else ()
    return any(len(text.split()) > 2 for text in texts)
