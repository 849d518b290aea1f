"""A project's counters, which take as long to read at a million items as at ten."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from django.db.models import QuerySet, Sum

from labels.db.prepared import prepared
from labels.models import Assignment, CounterDelta, Item, Project, Queue, Review

Kind = CounterDelta.Kind
_TAKEN = (Assignment.State.HELD, Assignment.State.SKIPPED)


class Group(NamedTuple):
    """All that the counters tell items apart by."""

    state: str = ""
    reason: str = ""
    route: str = ""
    source: str = ""
    label: int = 0
    """0 for none, as for `given`."""
    given: int = 0
    slots: int = 0
    reviews: int = 0
    is_referred: bool = False
    is_queued: bool = False


class CounterKey(NamedTuple):
    """Names one counter: of a member's work, or of the items in a group."""

    kind: str
    member: int = 0
    group: Group = Group()


KEY_COLUMNS = ("kind", "member", *Group._fields)


class Counters(NamedTuple):
    groups: dict[Group, int]
    members: dict[str, Counter[int]]

    def count_items(self, condition: Callable[[Group], object]) -> int:
        return sum(count for group, count in self.groups.items() if condition(group))


def item_key(item: Item) -> CounterKey:
    group = Group(
        state=item.state,
        reason=item.reason,
        route=item.route,
        source=item.source,
        label=item.label_id or 0,
        given=item.given_id or 0,
        slots=item.slots,
        reviews=item.review_count,
        is_referred=item.is_referred,
        is_queued=item.queued_at is not None,
    )
    return CounterKey(Kind.ITEMS, group=group)


def keys_of(
    item: Item, reviews: Iterable[Review], assignments: Iterable[Assignment]
) -> list[CounterKey]:
    """Each counter that the item adds one to."""
    keys, seen = [item_key(item)], set()
    for review in reviews:
        if review.kind == Review.Kind.EXPERT:
            keys.append(CounterKey(Kind.RULINGS, review.member_id))
        elif review.counts:
            keys.append(CounterKey(Kind.REVIEWS, review.member_id))
        if review.voided_at:
            keys.append(CounterKey(Kind.VOIDED, review.member_id))
        if review.is_counted or review.voided_at:
            seen.add(review.member_id)
    if item.queued_at:
        seen.update(
            each.member_id
            for each in assignments
            if each.queue == Queue.REVIEW and each.state in _TAKEN
        )
        keys += (CounterKey(Kind.SEEN, member_id) for member_id in seen)
    return keys


def summed(deltas: QuerySet[CounterDelta]) -> QuerySet[CounterDelta, Any]:
    """The key's columns and the sum, for each counter that these rows do not leave at 0."""
    return deltas.values_list(*KEY_COLUMNS).annotate(total=Sum("change")).exclude(total=0)


def counters_of(project: Project) -> Counters:
    counters = Counters({}, {kind: Counter() for kind in Kind})
    for kind, member_id, *group, count in _sums_of(project.pk):
        if kind == Kind.ITEMS:
            counters.groups[Group(*group)] = count
        else:
            counters.members[kind][member_id] = count
    return counters


@prepared
def _sums_of(project_id: int) -> QuerySet[CounterDelta, Any]:
    return summed(CounterDelta.objects.filter(project=project_id))
