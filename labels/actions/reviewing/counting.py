"""Keeping the counters in step, in the transaction of each change."""

from collections import Counter
from collections.abc import Iterable, Mapping

from django.db import transaction

from labels.db.bulk import insert_rows
from labels.models import CounterDelta
from labels.queries.reviewing.contexts import ItemContext
from labels.queries.reviewing.counters import KEY_COLUMNS, CounterKey, summed

# Fewer rows than this are read about as fast as one.
FEWEST_TO_MERGE = 300
MOST_AT_ONCE = 5000
_COLUMNS = ("project", "is_merged", *KEY_COLUMNS, "change")


def update_counters(project_id: int, contexts: Iterable[ItemContext]) -> None:
    """Count locked items as they are now, in place of as they were when last counted."""
    changes: Counter[CounterKey] = Counter()
    for context in contexts:
        changes.subtract(context.counter_keys)
        context.recount()
        changes.update(context.counter_keys)
    add_deltas(project_id, changes)


def add_deltas(project_id: int, changes: Mapping[CounterKey, int]) -> None:
    rows = [
        (project_id, False, key.kind, key.member, *key.group, change)
        for key, change in changes.items()
        if change
    ]
    insert_rows(CounterDelta, _COLUMNS, rows)


def merge_deltas(project_id: int) -> None:
    """Replace the new rows, and the sums that they add to, with one row for each counter."""
    rows = CounterDelta.objects.filter(project=project_id)
    free = rows.select_for_update(skip_locked=True)
    while rows.filter(is_merged=False)[FEWEST_TO_MERGE:].exists():
        with transaction.atomic():
            new = dict(free.filter(is_merged=False).values_list("id", "member")[:MOST_AT_ONCE])
            if len(new) < FEWEST_TO_MERGE:
                return  # Another process is at it.
            earlier = free.filter(is_merged=True, member__among=set(new.values()))
            locked = CounterDelta.objects.filter(
                pk__among=[*new, *earlier.values_list("id", flat=True)]
            )
            sums = [(project_id, True, *row) for row in summed(locked)]
            locked.delete()
            insert_rows(CounterDelta, _COLUMNS, sums)
