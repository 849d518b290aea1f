"""The columns of the exports, which the readers must also recognise."""

from collections.abc import Iterable
from typing import NamedTuple

from labels.rules.enums import name_key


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


class ReviewRow(NamedTuple):
    item_id: str
    reviewer: str
    label: str | None
    kind: str
    counts: bool
    at: str
    voided_at: str | None
    choice: str | None
    note: str | None


PROVENANCE = LabelRow._fields[:-1]
# For a format that needs a type also where a column has no value. The others are text.
EMPTY_TYPES = {
    "reviews": int,
    "confidence": float,
    "suspicion": float,
    "flagged": bool,
    "counts": bool,
}
PREFIX = "data."


def looks_exported(names: Iterable[str]) -> bool:
    """Whether these are an export's columns, even if someone has deleted a few."""
    return len(set(map(name_key, names)).intersection(PROVENANCE)) >= len(PROVENANCE) - 3


def looks_like_reviews(names: Iterable[str]) -> bool:
    return set(map(name_key, names)) >= set(ReviewRow._fields[:6])


def column_for(field: str) -> str:
    """Name a field's column in an export: `data.NAME` where the name is taken."""
    return PREFIX + field if _is_taken(field) else field


def field_for(column: str) -> str:
    has_prefix = column.lower().startswith(PREFIX) and _is_taken(column)
    return column[len(PREFIX) :] if has_prefix else column


def _is_taken(name: str) -> bool:
    # A field called "data.label" must make way too, for the field called "label".
    key = name_key(name)
    while key.startswith(PREFIX):
        key = key.removeprefix(PREFIX)
    return key in PROVENANCE
