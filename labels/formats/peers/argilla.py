"""Argilla's records: nested as its client saves them, or flat as on the Hugging Face Hub."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import Any

from labels.formats.peers.export import PeerAnswer, PeerExport, PeerTask, Tool
from labels.formats.tables.record_table import JsonObject
from labels.formats.tables.table import Table
from labels.formats.values import display

TOOL = Tool("Argilla", allows_corrections=True)
_USERS = ".responses.users"
_RESPONSE_KEY = re.compile(r'"(user_id|values?)":')
_SUGGESTION = "-suggestion"
_OWN_COLUMNS = ("id", "external_id", "status", "inserted_at", "updated_at", "_server_id")
# Argilla makes one up for a record that came with no id.
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


# A question, a user, their value and its status.
type _Response = tuple[str, object, object, object]
# Finds the fields and the responses in a record of one form.
type _Form = Callable[[JsonObject], tuple[JsonObject, list[_Response]]]


def detect(table: Table, first: JsonObject) -> PeerExport | None:
    form: _Form
    if isinstance(first.get("fields"), dict) and _are_responses(first.get("responses", "")):
        form = _nested
    elif {"_server_id", "status"} <= first.keys() or any(name.endswith(_USERS) for name in first):
        form = _flat
    elif "external_id" in first and any(name + _SUGGESTION in first for name in first):
        form = _flat_of_version_1
    elif {"inputs", "annotation", "annotation_agent"} <= first.keys():
        form = _with_one_annotation
    else:
        return None
    table.options.refuse(["reviewer_column"], "Argilla's export")
    return PeerExport(TOOL, table, _tasks(table, form))


def _are_responses(cell: object) -> bool:
    """Whether these are Argilla's. A form or a survey may also have fields and responses."""
    return cell in (None, {}, []) or bool(_RESPONSE_KEY.search(display(cell)))


def _tasks(table: Table, form: _Form) -> Iterator[PeerTask]:
    has_own_ids = None
    for row, cells, size in table.rows():
        record: JsonObject = dict.fromkeys(table.names.values())
        record |= {table.names[key]: cell for key, cell in cells.items()}
        try:
            data, responses = form(record)
        except AttributeError, KeyError, TypeError, ValueError:
            table.faults.add(row, "not a record as Argilla exports it, with fields and responses.")
            continue
        key = display(record.get("external_id") or record.get("id"))
        if has_own_ids is None:
            has_own_ids = bool(key) and not _UUID.fullmatch(key)
        data = {"id": key} | data if has_own_ids else data
        yield PeerTask(row, key, data, _answers(responses), size, _metadata(record.get("metadata")))


def _nested(record: JsonObject) -> tuple[JsonObject, list[_Response]]:
    given = record["responses"] or {}
    if isinstance(given, dict):
        responses = [_response(name, each) for name, own in given.items() for each in own or ()]
    else:
        # Argilla 1 lists them by person.
        responses = [
            _response(name, each | value)
            for each in given
            for name, value in (each.get("values") or {}).items()
        ]
    return dict(record["fields"]), responses


def _flat(record: JsonObject) -> tuple[JsonObject, list[_Response]]:
    """Read the Hub's form. Fields and metadata look alike there, so all become fields."""
    responses: list[_Response] = []
    for question in [name.removesuffix(_USERS) for name in record if name.endswith(_USERS)]:
        cells = (record.get(f"{question}.responses{part}") for part in (".users", "", ".status"))
        for user, value, status in zip_longest(*map(_listed, cells)):
            responses.append((question, user, value, status))
    others = [name for name in record if ".responses" in name or ".suggestion" in name]
    return _without(record, others), responses


def _flat_of_version_1(record: JsonObject) -> tuple[JsonObject, list[_Response]]:
    questions = [name for name in record if name + _SUGGESTION in record]
    responses = [_response(name, each) for name in questions for each in _listed(record[name])]
    suggestions = [name for name in record if _SUGGESTION in name]
    return _without(record, [*questions, *suggestions, "metadata"]), responses


def _with_one_annotation(record: JsonObject) -> tuple[JsonObject, list[_Response]]:
    """Read the text classification records that came before questions."""
    status = "discarded" if record.get("status") == "Discarded" else None
    response = ("annotation", record["annotation_agent"], record["annotation"], status)
    return dict(record["inputs"]), [] if record["annotation"] is None else [response]


def _response(question: str, given: JsonObject) -> _Response:
    return question, given.get("user_id"), given["value"], given.get("status")


def _without(record: JsonObject, names: Sequence[str]) -> JsonObject:
    left_out = {*names, *_OWN_COLUMNS}
    return {name: cell for name, cell in record.items() if not (cell is None or name in left_out)}


def _listed(cell: object) -> list[Any]:
    if cell and not isinstance(cell, list):
        raise TypeError
    return cell if isinstance(cell, list) else []


def _metadata(cell: object) -> JsonObject:
    if isinstance(cell, dict):
        return {f"metadata.{name}": value for name, value in cell.items()}
    return {} if cell in (None, "{}") else {"metadata": cell}


def _answers(responses: list[_Response]) -> list[PeerAnswer]:
    by_user: dict[str | None, JsonObject] = {}
    for question, user, value, status in responses:
        if status in (None, "submitted"):
            by_user.setdefault(display(user) or None, {})[question] = value
    return [PeerAnswer(user, "", values) for user, values in by_user.items()]
