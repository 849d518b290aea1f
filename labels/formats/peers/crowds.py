"""The reports of crowd platforms: MTurk, Toloka and Appen."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from labels.formats.faults import listing
from labels.formats.filetypes.json_table import JsonTable
from labels.formats.peers import judgments
from labels.formats.peers.column_roles import ColumnRoles
from labels.formats.peers.export import PeerAnswer, PeerExport, PeerTask, Tool, split_choices
from labels.formats.schema.numbers import is_missing
from labels.formats.tables.record_table import JsonObject
from labels.formats.tables.table import Table
from labels.formats.values import display
from labels.rules.enums import name_key

_APPEN = Tool("Appen")
_GOLD = ("_gold", "_gold_reason")
_TOLOKA_WORKERS = ("assignment:worker_id", "assignment:user_id")
_TICKS = ("true", "false")
_NOT_ACCEPTED = ("rejected", "expired", "skipped")


def detect(table: Table, first: JsonObject) -> PeerExport | None:
    keys = set(map(name_key, first))
    has_reviewer = table.options.reviewer or table.options.reviewer_column

    def has(prefix: str) -> bool:
        return any(key.startswith(prefix) for key in keys)

    if {"hitid", "workerid"} <= keys and has("answer."):
        read = _mturk
    elif has("output:") and ((has_reviewer and has("input:")) or keys & set(_TOLOKA_WORKERS)):
        read = _toloka
    elif {"_unit_id", "_worker_id"} <= keys:
        read = _appen
    elif isinstance(table, JsonTable) and {"data", "results", "judgments_count"} <= keys:
        table.options.refuse(["reviewer_column"], "Appen's JSON")
        return PeerExport(_APPEN, table, _appen_units(table))
    else:
        return None
    table.first_block()
    return read(table)


def _mturk(table: Table) -> PeerExport:
    person_key = judgments.reviewer_key(table, "workerid")

    def read_answer(cells: JsonObject, given: JsonObject) -> PeerAnswer:
        at, status = _text(cells, "submittime"), _text(cells, "assignmentstatus")
        with suppress(ValueError):
            at = parsedate_to_datetime(at).isoformat()
        # A requester rejects by writing the reason into the file.
        is_rejected = status.lower() == "rejected" or not is_missing(_text(cells, "reject"))
        form = _form_values(given)
        values = {name: split_choices(each, "|", table) for name, each in form.items()}
        return PeerAnswer(_text(cells, person_key), at, values, is_rejected=is_rejected)

    fields, answers = _starting(table, "input."), _starting(table, "answer.")
    return judgments.read_export(Tool("MTurk"), table, "hitid", fields, answers, read_answer)


def _form_values(given: JsonObject) -> JsonObject:
    """Read a form, given as JSON or field by field. Each radio button is true or false."""
    if form := given.pop("Answer.taskAnswers", None):
        with suppress(ValueError, RecursionError):
            form = json.loads(form)
        given |= dict(_flattened("Answer", form))
    values: JsonObject = {}
    for name, value in given.items():
        group, _, option = name.rpartition(".")
        buttons = [given[each] for each in given if each.rpartition(".")[0] == group]
        are_ticks = all(display(each).lower() in _TICKS for each in buttons)
        if "." in group and len(buttons) > 1 and are_ticks:
            ticked = [option] if display(value).lower() == "true" else []
            values.setdefault(group, []).extend(ticked)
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


def _toloka(table: Table) -> PeerExport:
    person_key = judgments.reviewer_key(table, table.find(*_TOLOKA_WORKERS) or "")
    _note_known_answers(table, [*_starting(table, "golden:"), *_starting(table, "hint:")])

    def read_answer(cells: JsonObject, given: JsonObject) -> PeerAnswer:
        at = _text(cells, "assignment:submitted") or _text(cells, "assignment:started")
        is_refused = _text(cells, "assignment:status").lower() in _NOT_ACCEPTED
        # A requester rejects by writing a minus into the file.
        is_rejected = is_refused or _text(cells, "accept:verdict") == "-"
        return PeerAnswer(_text(cells, person_key), at, given, is_rejected=is_rejected)

    task_key = table.find("assignment:task_id")
    fields, answers = _starting(table, "input:"), _starting(table, "output:")
    return judgments.read_export(Tool("Toloka"), table, task_key, fields, answers, read_answer)


def _appen(table: Table) -> PeerExport:
    person_key = judgments.reviewer_key(table, "_worker_id")
    gold = [key for key in table.names if key.endswith(_GOLD)]
    _note_known_answers(table, gold)
    roles = ColumnRoles(table, "_unit_id", person_key, _is_appens)
    questions = [key for key in roles.keys if f"{key}_gold" in gold]

    def read_answer(cells: JsonObject, given: JsonObject) -> PeerAnswer:
        at = _text(cells, "_created_at")
        with suppress(ValueError):
            at = datetime.strptime(at, "%m/%d/%Y %H:%M:%S").replace(tzinfo=UTC).isoformat()
        is_rejected = _text(cells, "_tainted").lower() == "true"
        values = {name: split_choices(each, "\n", table) for name, each in given.items()}
        return PeerAnswer(_text(cells, person_key), at, values, is_rejected=is_rejected)

    return judgments.read_export_inferring_answers(_APPEN, roles, questions, read_answer)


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
    """Find the columns with this prefix, each with the rest of its name."""
    return {key: name[len(prefix) :] for key, name in table.names.items() if key.startswith(prefix)}


def _text(cells: JsonObject, key: str) -> str:
    return display(cells.get(key)).strip()


def _note_known_answers(table: Table, keys: Sequence[str]) -> None:
    if keys:
        names = listing([table.names[key] for key in keys])
        table.note_once("gold", f"Left out, as the answers to test questions: {names}.")
