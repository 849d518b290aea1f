"""The reports of crowd platforms: MTurk, Toloka and Appen."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from labels.formats.faults import listing
from labels.formats.filetypes.json_table import JsonTable
from labels.formats.peers import judgments
from labels.formats.peers.export import PeerAnswer, PeerExport, PeerTask, Tool, chosen_in
from labels.formats.peers.judgments import Layout
from labels.formats.peers.survey import Survey
from labels.formats.schema.numbers import is_gap_word
from labels.formats.tables.record_table import Record
from labels.formats.tables.table import Table
from labels.formats.values import display
from labels.rules.enums import name_key

_APPEN = Tool("Appen")
_GOLD = ("_gold", "_gold_reason")
_TOLOKA_WORKERS = ("assignment:worker_id", "assignment:user_id")
_TICKS = ("true", "false")
_NOT_ACCEPTED = ("rejected", "expired", "skipped")


def export_in(table: Table, first: Record, classes: Sequence[str]) -> PeerExport | None:
    keys = set(map(name_key, first))

    has_reviewer = table.options.reviewer or table.options.reviewer_column

    def has(prefix: str) -> bool:
        return any(key.startswith(prefix) for key in keys)

    if {"hitid", "workerid"} <= keys and has("answer."):
        layout_of = _mturk
    elif has("output:") and ((has_reviewer and has("input:")) or keys & set(_TOLOKA_WORKERS)):
        layout_of = _toloka
    elif {"_unit_id", "_worker_id"} <= keys:
        layout_of = _appen
    elif isinstance(table, JsonTable) and {"data", "results", "judgments_count"} <= keys:
        table.options.refuse(["reviewer_column"], "Appen's JSON")
        return PeerExport(_APPEN, table, _appen_units(table), classes)
    else:
        return None
    # JSON names its columns as it is read.
    next(table.blocks(), None)
    return judgments.export_of(table, layout_of(table, classes), classes)


def _mturk(table: Table, classes: Sequence[str]) -> Layout:
    person_key, answers = judgments.reviewer_key(table, "workerid"), _starting(table, "answer.")
    class_keys = set(map(name_key, classes))

    def answer_in(cells: Record) -> PeerAnswer:
        given = {table.names[key]: cells[key] for key in answers if cells.get(key, "") != ""}
        at, status = _text(cells, "submittime"), _text(cells, "assignmentstatus")
        with suppress(ValueError):
            at = parsedate_to_datetime(at).isoformat()
        # A requester rejects by writing the reason into the file.
        is_rejected = status.lower() == "rejected" or not is_gap_word(_text(cells, "reject"))
        values = {
            name: chosen_in(each, "|", class_keys) for name, each in _form_values(given).items()
        }
        return PeerAnswer(_text(cells, person_key), at, values, is_rejected=is_rejected)

    fields = _starting(table, "input.")
    return Layout(Tool("MTurk"), "hitid", fields, answer_in, table.options.label_column)


def _form_values(given: Record) -> Record:
    """A form comes whole as JSON or field by field, and each radio button as true or false."""
    if form := given.pop("Answer.taskAnswers", None):
        with suppress(ValueError, RecursionError):
            form = json.loads(form)
        given |= dict(_flattened("Answer", form))
    values: Record = {}
    for name, value in given.items():
        group, _, option = name.rpartition(".")
        buttons = [given[each] for each in given if each.rpartition(".")[0] == group]
        if (
            "." in group
            and len(buttons) > 1
            and all(display(each).lower() in _TICKS for each in buttons)
        ):
            values.setdefault(group, []).extend([option] * (display(value).lower() == "true"))
        else:
            values[name] = value
    return values


def _flattened(name: str, value: object) -> Iterator[tuple[str, object]]:
    match value:
        case [dict(parts)] | dict(parts):
            for key, part in parts.items():
                yield from _flattened(f"{name}.{key}", part)
        case _:
            yield name, value


def _toloka(table: Table, classes: Sequence[str]) -> Layout:
    person_key = judgments.reviewer_key(table, table.find(*_TOLOKA_WORKERS) or "")
    answers = _starting(table, "output:")
    _note_known_answers(table, [*_starting(table, "golden:"), *_starting(table, "hint:")])

    def answer_in(cells: Record) -> PeerAnswer:
        given = {table.names[key]: cells[key] for key in answers if cells.get(key, "") != ""}
        at = _text(cells, "assignment:submitted") or _text(cells, "assignment:started")
        is_refused = _text(cells, "assignment:status").lower() in _NOT_ACCEPTED
        # A requester rejects by writing a minus into the file.
        is_rejected = is_refused or _text(cells, "accept:verdict") == "-"
        return PeerAnswer(_text(cells, person_key), at, given, is_rejected=is_rejected)

    task_key, fields = table.find("assignment:task_id"), _starting(table, "input:")
    return Layout(Tool("Toloka"), task_key, fields, answer_in, table.options.label_column)


def _appen(table: Table, classes: Sequence[str]) -> Layout:
    person_key = judgments.reviewer_key(table, "_worker_id")
    gold = [key for key in table.names if key.endswith(_GOLD)]
    _note_known_answers(table, gold)
    survey = Survey(table, "_unit_id", person_key, _is_appens)
    questions = [key for key in survey.keys if f"{key}_gold" in gold]
    class_keys = set(map(name_key, classes))

    def answer_with(cells: Record, given: Record) -> PeerAnswer:
        at = _text(cells, "_created_at")
        with suppress(ValueError):
            at = datetime.strptime(at, "%m/%d/%Y %H:%M:%S").replace(tzinfo=UTC).isoformat()
        is_rejected = _text(cells, "_tainted").lower() == "true"
        values = {name: chosen_in(each, "\n", class_keys) for name, each in given.items()}
        return PeerAnswer(_text(cells, person_key), at, values, is_rejected=is_rejected)

    return judgments.unmarked_layout(
        table, _APPEN, "_unit_id", survey, classes, questions, answer_with
    )


def _appen_units(table: JsonTable) -> Iterator[PeerTask]:
    for row, unit, size in table.objects():
        try:
            data = {name: cell for name, cell in unit["data"].items() if not _is_appens(name)}
            answers = [
                PeerAnswer(
                    display(each["worker_id"]),
                    display(each.get("created_at")),
                    dict(each["data"]),
                    is_rejected=bool(each.get("tainted") or each.get("rejected")),
                )
                for each in unit["results"].get("judgments") or ()
            ]
        except AttributeError, KeyError, TypeError, ValueError:
            table.faults.add(row, "not a unit as Appen exports it, with data and judgments.")
            continue
        yield PeerTask(row, display(unit.get("id")), data, answers, size)


def _is_appens(name: str) -> bool:
    return name.startswith(("_", "orig__")) or name.endswith(_GOLD)


def _starting(table: Table, prefix: str) -> dict[str, str]:
    """The columns with this prefix, each with the rest of its name."""
    return {key: name[len(prefix) :] for key, name in table.names.items() if key.startswith(prefix)}


def _text(cells: Record, key: str) -> str:
    return display(cells.get(key)).strip()


def _note_known_answers(table: Table, keys: Sequence[str]) -> None:
    if keys:
        names = listing([table.names[key] for key in keys])
        table.note_once("gold", f"Left out, as the answers to test questions: {names}.")
