"""Label Studio's exports: JSON, with a task's answers inside it, and CSV and JSON-MIN, with one
answer to a row."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from labels.formats.faults import BadFile, quote
from labels.formats.filetypes.json_table import JsonTable
from labels.formats.peers import judgments
from labels.formats.peers.column_roles import ColumnRoles
from labels.formats.peers.export import PeerAnswer, PeerExport, PeerTask, Tool
from labels.formats.schema.numbers import is_missing
from labels.formats.tables.record_table import JsonObject
from labels.formats.tables.table import Table
from labels.formats.tables.tool_headers import LABEL_STUDIO_COLUMNS, TASK_NUMBER
from labels.formats.values import display
from labels.rules.enums import name_key

_NAME = "Label Studio"
TOOL = Tool(_NAME, allows_corrections=True)
_OWN_COLUMNS = LABEL_STUDIO_COLUMNS | {"updated_at", "lead_time", "was_cancelled", "agreement"}
_CONTROLS = ("choices", "taxonomy")
_OTHER_CONTROLS = ("rating", "number", "datetime", "selected", "labels")
_NO_CHOICES = f"No answer in this export is a class. Only {_NAME}'s Choices and Taxonomy are read."


def detect(table: Table, first: JsonObject) -> PeerExport | None:
    is_nested = isinstance(first.get("data"), dict) and isinstance(_annotations(first), list)
    if is_nested and isinstance(table, JsonTable):
        table.options.refuse(["reviewer_column"], f"{_NAME}'s JSON")
        return PeerExport(TOOL, table, _nested_tasks(table))
    if set(map(name_key, first)) >= LABEL_STUDIO_COLUMNS:
        return _flat_export(table)
    return None


def _annotations(task: JsonObject) -> Any:
    # Before version 1 they were called completions.
    return task.get("annotations", task.get("completions"))


class _Choices:
    """Reads a control's value. Of a path in a taxonomy, that is its last step."""

    def __init__(self, table: Table) -> None:
        self._class_keys = table.class_keys
        self._paths: dict[str, str] = {}

    def in_results(self, results: Iterable[JsonObject]) -> JsonObject:
        chosen: JsonObject = {}
        for each in results:
            if each.get("type") in _CONTROLS:
                # A control that is asked of each region comes once for each.
                own = chosen.setdefault(str(each.get("from_name", "label")), [])
                leaves = self._leaves(each["value"][each["type"]])
                leaves = leaves if isinstance(leaves, list) else [leaves]
                own += [leaf for leaf in leaves if leaf not in own]
        return chosen

    def in_cell(self, cell: object) -> object:
        """Decode {"choices": […]} or [{"taxonomy": […]}]. Other controls' results give None."""
        value = cell
        if isinstance(cell, str) and cell.startswith(('{"choices"', '[{"')):
            with suppress(ValueError, RecursionError):
                value = json.loads(cell)
        match value:
            case {"choices": chosen} | {"taxonomy": chosen} | [{"taxonomy": chosen}]:
                return self._leaves(chosen)
            case [dict(result), *_] if any(name.endswith(_OTHER_CONTROLS) for name in result):
                return None
        return cell

    def _leaves(self, chosen: object) -> object:
        if not (isinstance(chosen, list) and all(each and type(each) is list for each in chosen)):
            return chosen
        return [
            self._leaf(path)
            for path in chosen
            if not any(other != path == other[: len(path)] for other in chosen)
        ]

    def _leaf(self, steps: list[object]) -> str:
        path, leaf = " > ".join(map(display, steps)), display(steps[-1])
        if name_key(path) in self._class_keys:
            return path
        first = self._paths.setdefault(name_key(leaf), path)
        if first != path and name_key(leaf) not in self._class_keys:
            raise BadFile(
                f"The taxonomy has both {quote(first)} and {quote(path)}. Give the project classes "
                f"with those names or, to count them as one, the class {quote(leaf)}."
            )
        return leaf


def _nested_tasks(table: JsonTable) -> Iterator[PeerTask]:
    choices = _Choices(table)
    has_results = has_choices = False
    for row, task, size in table.objects():
        answers = []
        try:
            for each in _annotations(task) or ():
                if not each.get("was_cancelled"):
                    chosen = choices.in_results(results := each.get("result") or ())
                    answers.append(_answer(each, "completed_by", chosen))
                    has_results |= bool(results)
                    has_choices |= bool(chosen)
            data = dict(task["data"])
        except AttributeError, KeyError, TypeError, ValueError:
            table.faults.add(row, f"not a task as {_NAME} exports it, with data and annotations.")
            continue
        yield PeerTask(row, display(task.get("id", row)), data, answers, size)
    if has_results and not has_choices:
        raise BadFile(_NO_CHOICES)


def _answer(annotation: JsonObject, person_key: str, chosen: JsonObject) -> PeerAnswer:
    # A person is a number, an e-mail address, or an object with both.
    person = annotation.get(person_key)
    if isinstance(person, dict):
        person = person.get("email") or person.get("id")
    # pandas makes the numbers floats, since a task with no answer has none.
    name = display(person).removesuffix(".0") or None
    at, edited_at = display(annotation.get("created_at")), display(annotation.get("updated_at"))
    return PeerAnswer(name, at, chosen, edited_at, annotation.get("last_action") == "rejected")


def _flat_export(table: Table) -> PeerExport:
    table.first_block()
    choices, task_key = _Choices(table), table.find(TASK_NUMBER) or "id"
    person_key = judgments.reviewer_key(table, "annotator")
    own = _OWN_COLUMNS - {"id"} | {person_key}
    roles = ColumnRoles(table, task_key, "annotation_id", own.__contains__, choices.in_cell)
    marked = roles.tool_encoded
    if marked and not (table.options.label_column or roles.choice_like(marked)):
        raise BadFile(_NO_CHOICES)

    def read_answer(cells: JsonObject, given: JsonObject) -> PeerAnswer | None:
        is_cancelled = display(cells.get("was_cancelled")).lower() == "true"
        if is_cancelled or is_missing(display(cells.get("annotation_id"))):
            return None
        return _answer(cells, person_key, {name: choices.in_cell(given[name]) for name in given})

    return judgments.read_export_inferring_answers(TOOL, roles, marked, read_answer)
