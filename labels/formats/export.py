"""The columns of a label export, which the readers must also recognise."""

from collections.abc import Iterable
from typing import NamedTuple

from labels.rules.words import name_key


class LabelRow(NamedTuple):
    id: str
    label: str | None
    state: str
    source: str | None
    reviews: int
    confidence: float | None
    flagged: bool
    suspicion: float | None
    given: str | None
    proposed: str | None
    verdict: str | None
    data: str


PROVENANCE = LabelRow._fields[:-1]
PREFIX = "data."


def looks_exported(names: Iterable[str]) -> bool:
    """Whether these are an export's columns, even if someone has deleted a few."""
    return len(set(map(name_key, names)).intersection(PROVENANCE)) >= len(PROVENANCE) - 3


def column_for(field: str) -> str:
    return PREFIX + field if _is_taken(field) else field


def field_for(column: str) -> str:
    return (
        column[len(PREFIX) :] if column.lower().startswith(PREFIX) and _is_taken(column) else column
    )


def _is_taken(name: str) -> bool:
    # A field called "data.label" must make way too, for the field called "label".
    key = name_key(name)
    while key.startswith(PREFIX):
        key = key.removeprefix(PREFIX)
    return key in PROVENANCE
