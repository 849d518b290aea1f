"""Keeping the counts in step, in the transaction of each change."""

from collections import Counter
from collections.abc import Iterable, Mapping

from django.db import transaction

from labels.db.bulk import delete_rows, insert_rows
from labels.formats import encode_json
from labels.models import Tally
from labels.queries.reviewing.cases import ItemContext
from labels.queries.reviewing.tallies import summed

# Fewer rows than this are read as fast as one.
FEWEST_TO_MERGE = 100
MOST_AT_ONCE = 5000


def retally(project_id: int, cases: Iterable[ItemContext]) -> None:
    """Count locked cases as they are now, in place of as they were when last counted."""
    counts: Counter[str] = Counter()
    for case in cases:
        counts.subtract(case.tallied)
        counts.update(case.note_tallied())
    add_tally(project_id, counts)


def add_tally(project_id: int, counts: Mapping[str, int]) -> None:
    if changes := {key: count for key, count in counts.items() if count}:
        insert_rows(Tally, ("project", "counts"), [(project_id, encode_json(changes).decode())])


def merge_tallies(project_id: int) -> None:
    rows = Tally.objects.filter(project=project_id)
    while rows[FEWEST_TO_MERGE:].exists():
        with transaction.atomic():
            locked = rows.select_for_update(skip_locked=True).values_list("id", "counts")
            merged = dict(locked[:MOST_AT_ONCE])
            if len(merged) < FEWEST_TO_MERGE:
                return  # Another process is at it.
            delete_rows(Tally, "id", list(merged))
            add_tally(project_id, summed(merged.values()))
