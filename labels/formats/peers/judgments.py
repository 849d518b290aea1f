"""Tables with one judgment to a row, in each of which the item's fields come again."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from labels.formats.export_columns import looks_like_reviews
from labels.formats.faults import BadFile, listing
from labels.formats.peers.export import PeerAnswer, PeerExport, PeerTask, Tool
from labels.formats.peers.survey import Survey
from labels.formats.schema.leaks import is_named_like_an_id
from labels.formats.schema.reviews import ID_COLUMNS, REVIEWER_COLUMNS, is_named_like_an_outcome
from labels.formats.tables.record_table import Record
from labels.formats.tables.table import Table
from labels.formats.values import display
from labels.rules.enums import name_key

# Where each item has one row, only its name shows that such a column is about the judgment.
_DETAIL_NAME = re.compile(
    r"(.*[ _.-])?(at|time|timestamp|date|duration|seconds|confidence|notes?|comments?|status)"
    r"|(reviewer|annotator|worker)[ _.-].*"
)


@dataclass
class Layout:
    """Columns are given by their keys."""

    tool: Tool
    task: str | None
    fields: Mapping[str, str]
    """The items' columns, each with the name of its field."""
    answer_in: Callable[[Record], PeerAnswer | None]
    label_column: str | None
    candidates: Sequence[str] = ()
    """Set where the user must say which of these has the answers."""


def export_of(table: Table, layout: Layout, classes: Sequence[str]) -> PeerExport:
    fields, id_column = dict(layout.fields), table.options.id_column
    if id_column and (key := name_key(id_column)) != "id":
        if key == layout.task:
            fields[key] = id_column
        if key in fields:
            id_column = None if _is_content(table, key, layout) else fields[key]
    task_key = layout.task if layout.task not in fields else None

    def tasks() -> Iterator[PeerTask]:
        for row, cells, size in table.rows():
            data = {name: cells[key] for key, name in fields.items() if key in cells}
            answer = layout.answer_in(cells)
            number = display(cells.get(task_key)) if task_key else ""
            if number or any(map(display, data.values())) or (answer and answer.values):
                yield PeerTask(row, number, data, [answer] if answer else [], size)

    export = PeerExport(layout.tool, table, tasks(), classes)
    export.options = replace(table.options, id_column=id_column, label_column=layout.label_column)
    export.questions += [table.names[key] for key in layout.candidates]
    export.is_undecided = bool(layout.candidates)
    return export


def reviewer_key(table: Table, usual: str) -> str:
    named = table.options.reviewer_column
    return table.require(named) if named else usual


def unmarked_layout(
    table: Table,
    tool: Tool,
    task_key: str,
    survey: Survey,
    classes: Sequence[str],
    marked: Collection[str],
    answer_with: Callable[[Record, Record], PeerAnswer | None],
) -> Layout:
    """For a tool whose header does not say which columns are answers.

    `answer_with` gets a row's cells, and those of them that are answers, by name.
    """
    if wanted := table.options.label_column:
        found, is_sure = [table.require(wanted)], True
    else:
        found, is_sure = survey.find_answers(classes, marked)
    answers = dict.fromkeys(
        [*found, *survey.varying, *survey.remarks(), *marked] if is_sure else ()
    )
    left_out = {*answers, *survey.varying}

    def answer_in(cells: Record) -> PeerAnswer | None:
        given = {table.names[key]: cells[key] for key in answers if cells.get(key, "") != ""}
        return answer_with(cells, given)

    fields = {key: table.names[key] for key in survey.keys if key not in left_out}
    if is_sure:
        return Layout(tool, task_key, fields, answer_in, table.names[found[0]])
    return Layout(tool, task_key, fields, answer_in, None, found)


def id_key_of(table: Table) -> str | None:
    """Of a table that names its item, reviewer and label, and has more columns than those."""
    keys = _three_columns(table)
    return (
        keys[0]
        if keys and (set(table.names) - set(keys) or _has_sentences(table, keys[0]))
        else None
    )


def export_in(
    table: Table,
    classes: Sequence[str],
    known_fields: Collection[str] | None,
    *,
    lists_images: bool = False,
) -> PeerExport | None:
    """None if the rows do not bring their items. A project with items takes only its own fields."""
    if not (keys := _three_columns(table)):
        return None
    id_key, person_key, label_key = keys
    survey = Survey(table, id_key, person_key, label_key.__eq__)
    others = [key for key in survey.keys if key not in survey.varying and key not in table.unnamed]
    if known_fields is None:
        content = [
            key
            for key in others
            if not _DETAIL_NAME.fullmatch(key) or (survey.repeats and survey.is_prose(key))
        ]
    else:
        content = [key for key in others if key in map(name_key, known_fields)]
    has_content = not all(
        is_named_like_an_id(key) or is_named_like_an_outcome(key) for key in content
    )
    if not (has_content or lists_images or _has_sentences(table, id_key)):
        return None
    if unused := [table.names[key] for key in survey.keys if key not in content]:
        table.note_once("unused", f"Left out, as no part of an item: {listing(unused)}.")

    def answer_in(cells: Record) -> PeerAnswer:
        person = display(cells.get(person_key or ""))
        return PeerAnswer(person, "", {table.names[label_key]: cells.get(label_key)})

    table.options = replace(table.options, id_column=table.names[id_key])
    fields = {key: table.names[key] for key in (id_key, *content)}
    return export_of(table, Layout(Tool(None), None, fields, answer_in, None), classes)


def _three_columns(table: Table) -> tuple[str, str | None, str] | None:
    # JSON names its columns as it is read.
    next(table.blocks(), None)
    options = table.options
    id_key = table.find(*([options.id_column] if options.id_column else ID_COLUMNS))
    person = table.find(
        *([options.reviewer_column] if options.reviewer_column else REVIEWER_COLUMNS)
    )
    label_key = table.find(options.label_column or "label")
    if not (id_key and label_key and (person or options.reviewer)) or looks_like_reviews(
        table.names
    ):
        return None
    if len({id_key, person, label_key}) < 3:
        raise BadFile("The id, the reviewer and the label each need a column of their own.")
    return id_key, person, label_key


def _is_content(table: Table, key: str, layout: Layout) -> bool:
    """A table with no ids tells its items apart by what people read, which must stay a field."""
    is_all = list(layout.fields) == [key] and not is_named_like_an_id(key)
    has_sentences = _has_sentences(table, key)
    return (is_all and has_sentences) if layout.task else (is_all or has_sentences)


def _has_sentences(table: Table, key: str) -> bool:
    block = next(table.blocks(), None)
    texts = block.texts(key) if block and not is_named_like_an_id(key) else ()
    return any(len(text.split()) > 2 for text in texts)
