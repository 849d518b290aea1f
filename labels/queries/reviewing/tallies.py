"""A project's counts, which take as long to read at a million items as at ten."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

import msgspec

from labels.models import Assignment, Item, Project, Queue, Review, Tally

_decode = msgspec.json.Decoder(dict[str, int]).decode
_TAKEN = (Assignment.State.HELD, Assignment.State.SKIPPED)


class Group(NamedTuple):
    """All that the counts tell items apart by."""

    state: str
    reason: str
    route: str
    source: str
    label: int
    """0 for none, as for `given`."""
    given: int
    slots: int
    reviews: int
    is_referred: int
    is_queued: int


class Of(StrEnum):
    """What is counted for each member."""

    REVIEWS = "reviews"
    RULINGS = "rulings"
    VOIDED = "voided"
    # The items with a free slot that cannot go to them.
    SEEN = "seen"


class Tallies(NamedTuple):
    groups: dict[Group, int]
    members: dict[str, Counter[int]]


def item_key(item: Item) -> str:
    return (
        f"item {item.state} {item.reason} {item.route} {item.source} {item.label_id or 0} "
        f"{item.given_id or 0} {item.slots} {item.review_count} {item.is_referred:d} "
        f"{item.queued_at is not None:d}"
    )


def keys_of(item: Item, reviews: Iterable[Review], assignments: Iterable[Assignment]) -> list[str]:
    """Each count that the item adds one to."""
    keys, seen = [item_key(item)], set()
    for review in reviews:
        if review.kind == Review.Kind.EXPERT:
            keys.append(f"{Of.RULINGS} {review.member_id}")
        elif review.counts:
            keys.append(f"{Of.REVIEWS} {review.member_id}")
        if review.voided_at:
            keys.append(f"{Of.VOIDED} {review.member_id}")
        if review.is_counted or review.voided_at:
            seen.add(review.member_id)
    if item.queued_at:
        seen.update(
            each.member_id
            for each in assignments
            if each.queue == Queue.REVIEW and each.state in _TAKEN
        )
        keys += (f"{Of.SEEN} {member_id}" for member_id in seen)
    return keys


def summed(rows: Iterable[str]) -> dict[str, int]:
    totals: defaultdict[str, int] = defaultdict(int)
    for row in rows:
        for key, count in _decode(row).items():
            totals[key] += count
    return {key: count for key, count in totals.items() if count}


def tallies_of(project: Project) -> Tallies:
    tallies = Tallies({}, {kind: Counter() for kind in Of})
    rows = Tally.objects.filter(project=project).values_list("counts", flat=True)
    for key, count in summed(rows).items():
        kind, *parts = key.split(" ")
        if kind == "item":
            tallies.groups[Group._make([*parts[:4], *map(int, parts[4:])])] = count
        else:
            tallies.members[kind][int(parts[0])] = count
    return tallies
