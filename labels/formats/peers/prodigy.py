"""Prodigy's db-out: one answer to a line, which accepts or rejects a label or picks an option."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from labels.formats.faults import BadFile, quote
from labels.formats.peers.export import PeerAnswer, PeerExport, PeerTask, Tool
from labels.formats.tables.record_table import JsonObject
from labels.formats.tables.table import Table
from labels.formats.values import display
from labels.rules.enums import name_key

TOOL = Tool("Prodigy")
_HASHES = ("_input_hash", "_task_hash")
_OWN_COLUMNS = ("answer", "accept", "label", "options", "config", "tokens", "flagged", "versions")
# A model's or a pattern's view of the task.
_OPINIONS = ("score", "priority", "spans", "cats")
_VERDICTS = ("accept", "reject", "ignore")
# Unless people sign in by name, each start of the server is a session, named for its time.
_UNNAMED_SESSION = re.compile(r"(.*-)?\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d")


def detect(table: Table, first: JsonObject) -> PeerExport | None:
    has_question = not first.keys().isdisjoint(("label", "options", "accept"))
    if first.keys().isdisjoint(_HASHES):
        # Scripts often drop the hashes. The verdicts may then be meant as plain labels.
        is_plain = name_key(table.options.label_column or "") == "answer"
        if is_plain or not has_question or first.get("answer") not in _VERDICTS:
            return None
    elif "answer" not in first:
        return None
    elif not has_question:
        raise BadFile("No task in Prodigy's export has a label or options, so it has no classes.")
    return PeerExport(TOOL, table, _tasks(table))


def _tasks(table: Table) -> Iterator[PeerTask]:
    named, classes = table.options.reviewer_column, table.classes
    person_key = name_key(named or "_annotator_id")
    for row, cells, size in table.rows():
        data: JsonObject = {}
        metadata: JsonObject = {}
        for key, cell in cells.items():
            if key == "meta" and isinstance(cell, dict):
                metadata |= {f"meta.{name}": value for name, value in cell.items()}
            elif key in (*_HASHES, *_OPINIONS, "meta"):
                metadata[table.names[key]] = cell
            elif not (key.startswith("_") or key in (*_OWN_COLUMNS, person_key)):
                data[table.names[key]] = cell
        verdict, label = display(cells.get("answer")), display(cells.get("label"))
        if "options" in cells or "accept" in cells:
            values = {"accept": _chosen(cells, classes)} if verdict == "accept" else {}
        else:
            meanings = _meanings(label, classes)
            values = {"answer": meanings[verdict]} if verdict in meanings else {}
            if meanings["accept"] == "accept":
                # Reviewers must see what they are to accept.
                data["question" if "question" not in data else "proposal"] = label
        person = display(cells.get(person_key) or cells.get("_session_id"))
        name = None if _UNNAMED_SESSION.fullmatch(person) else person or None
        yield PeerTask(row, "", data, [PeerAnswer(name, _time(cells), values)], size, metadata)
    if named:
        table.require(named)


def _meanings(label: str, classes: Sequence[str]) -> dict[str, str]:
    """Map each verdict to a class. Of two classes, to reject one is to choose the other."""
    others = [name for name in classes if name_key(name) != name_key(label)]
    if len(classes) == 2 and len(others) == 1:
        return {"accept": label, "reject": others[0]}
    if len(classes) > 1 and "accept" not in map(name_key, classes):
        raise BadFile(
            f"These answers only accept or reject {quote(label)}. Import them into a project with "
            "the classes accept and reject, or with that class and one other."
        )
    return {"accept": "accept", "reject": "reject"}


def _chosen(cells: JsonObject, classes: Sequence[str]) -> object:
    """Give the chosen options. Where an option's id is only a number, its text is the class."""
    chosen, options = cells.get("accept"), cells.get("options")
    if not (isinstance(chosen, list) and isinstance(options, list)):
        return chosen
    texts = {
        each["id"]: each.get("text", each["id"])
        for each in options
        if isinstance(each, dict)
        and isinstance(each.get("id"), int)
        and str(each["id"]) not in classes
    }
    return [texts.get(each, each) if isinstance(each, int) else each for each in chosen]


def _time(cells: JsonObject) -> str:
    text = display(cells.get("_timestamp"))
    with suppress(ValueError, OverflowError, OSError):
        text = datetime.fromtimestamp(float(text), UTC).isoformat()
    return text
