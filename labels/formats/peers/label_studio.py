"""Label Studio's exports: JSON, with a task's answers inside it, and CSV and JSON-MIN, with one
answer to a row."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from labels.formats.faults import BadFile
from labels.formats.json_table import JsonTable
from labels.formats.limits import MAX_NAME_LENGTH
from labels.formats.peers.export import Answer, PeerExport, Task
from labels.formats.record_table import Record
from labels.formats.table import Table
from labels.formats.values import display
from labels.rules.words import MAX_CLASSES, name_key

TOOL = "Label Studio"
_MARKS = frozenset({"id", "annotator", "annotation_id", "created_at"})
_OWN_COLUMNS = _MARKS | {"updated_at", "lead_time", "was_cancelled", "agreement"}
_USUAL_ANSWERS = ("label", "choice", "sentiment")
_NO_CHOICES = f"No answer in this export is a choice of a class. Only {TOOL}'s Choices are read."


def export_in(table: Table, classes: Sequence[str]) -> PeerExport | None:
    keys = set(table.names)
    if isinstance(table, JsonTable) and (first := next(table.objects(), None)):
        keys = set(task := first[1])
        if isinstance(task.get("data"), dict) and isinstance(task.get("annotations"), list):
            return PeerExport(TOOL, table, _nested_tasks(table), classes)
    return PeerExport(TOOL, table, _flat_tasks(table, classes), classes) if keys >= _MARKS else None


def _nested_tasks(table: JsonTable) -> Iterator[Task]:
    has_results = has_choices = False
    for row, task, size in table.objects():
        answers = []
        try:
            for each in task.get("annotations") or ():
                if not each.get("was_cancelled"):
                    choices = _choices(results := each.get("result") or ())
                    name, at = _name(each.get("completed_by")), display(each.get("created_at"))
                    answers.append(Answer(name, at, choices))
                    has_results |= bool(results)
                    has_choices |= bool(choices)
            data = dict(task["data"])
        except AttributeError, KeyError, TypeError, ValueError:
            table.faults.add(row, f"not a task as {TOOL} exports it, with data and annotations.")
            continue
        yield Task(row, display(task.get("id", row)), data, answers, size)
    if has_results and not has_choices:
        raise BadFile(_NO_CHOICES)


def _choices(results: Iterable[Record]) -> Record:
    return {
        str(each.get("from_name", "label")): each["value"]["choices"]
        for each in results
        if each.get("type") == "choices"
    }


def _name(person: object) -> str:
    """A number, an e-mail address, or an object with both."""
    if isinstance(person, dict):
        person = person.get("email") or person.get("id")
    # pandas makes the numbers floats, since a task with no answer has none.
    return display(person).removesuffix(".0") or TOOL


def _flat_tasks(table: Table, classes: Sequence[str]) -> Iterator[Task]:
    answer_keys = _answer_keys(table, classes)
    names = table.names
    for row, cells, size in table.rows():
        chosen = {
            names[key]: _listed(cells[key]) for key in answer_keys if cells.get(key, "") != ""
        }
        answer = Answer(_name(cells.get("annotator")), display(cells.get("created_at")), chosen)
        is_cancelled = display(cells.get("was_cancelled")).lower() == "true"
        data = {
            names[key]: cells[key]
            for key in cells
            if key not in _OWN_COLUMNS and key not in answer_keys
        }
        yield Task(row, display(cells.get("id", row)), data, [answer] * (not is_cancelled), size)


def _listed(cell: object) -> object:
    """Several choices come as {"choices": […]}."""
    if isinstance(cell, str) and cell.startswith('{"choices"'):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    return cell.get("choices", cell) if isinstance(cell, dict) else cell


def _answer_keys(table: Table, classes: Sequence[str]) -> list[str]:
    """The file does not say which columns are answers and which are the task's data.

    Data is the same in all of a task's rows, and is there also where nobody has answered.
    """
    class_keys = set(map(name_key, classes))
    varying: set[str] = set()
    data_keys: set[str] = set()
    values: dict[str, set[str]] = {}
    has_answers = False
    for block in table.blocks():
        tasks, answered = block.texts("id"), block.texts("annotation_id")
        has_answers |= any(answered)
        for key in block.columns.keys() - _OWN_COLUMNS:
            texts = block.texts(key)
            if len(set(zip(tasks, texts, strict=True))) > len(set(tasks)):
                varying.add(key)
            if any(text and not answer for text, answer in zip(texts, answered, strict=True)):
                data_keys.add(key)
            if len(own := values.setdefault(key, set())) <= MAX_CLASSES:
                own.update(name_key(text[: MAX_NAME_LENGTH + 1]) for text in set(texts) if text)
    table.faults.check()
    possible = [key for key in table.names if values.get(key) and key not in data_keys]
    wanted = table.find(table.options.label_column or "")
    keys = [key for key in possible if key in varying or key == wanted]
    # Where people always agree, or each task has one answer, only names and values can tell.
    if not wanted and not any(values[key] & class_keys for key in keys):
        keys += [key for key in possible if values[key] <= class_keys]
    keys = keys or [key for key in possible if key in _USUAL_ANSWERS]
    if has_answers and not keys:
        raise BadFile(f"Name the column of the answers in {TOOL}'s export with --label-column.")
    return keys
