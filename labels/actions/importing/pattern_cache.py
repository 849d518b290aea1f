"""Deciding each pattern of imported answers once. Untouched items with the same answers get the
same outcome, so the flow decides one of them, and the others get a copy."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from labels.actions.reviewing.counting import add_deltas
from labels.actions.reviewing.settling import settle_alike
from labels.db.bulk import insert_copies, insert_rows
from labels.formats.schema.reviews import ReviewDetails
from labels.models import Decision, Item, OutboxEvent, Project, Review
from labels.models.items import UNSTARTED
from labels.queries.reviewing.contexts import ItemContext
from labels.queries.reviewing.counters import item_key, keys_of
from labels.queries.reviewing.queues import expected_reviewers

NO_DETAILS = ReviewDetails()


class ImportedAnswer(NamedTuple):
    member_id: int | None
    """None for the item's own label."""
    label_id: int | None
    details: ReviewDetails


def find_repeated_patterns(
    project: Project, answers: Mapping[int, Sequence[ImportedAnswer]]
) -> dict[int, int]:
    """Find for each item an earlier one with the same answers. Call this inside a transaction."""
    if not answers:
        return {}
    untouched = Item.objects.filter(UNSTARTED, pk__among=answers)
    locked = untouched.select_for_update(no_key=True).order_by("id")
    team = expected_reviewers(project, limit=max(map(len, answers.values())) + 1)
    rules, has_run = project.rules, project.run_id is not None
    firsts: dict[object, int] = {}
    same_as = {}
    for item_id in locked.values_list("id", flat=True):
        members, labels, details = zip(*answers[item_id], strict=True)
        is_plain = None not in members and len(set(members)) == len(members)
        is_plain &= all(each is NO_DETAILS or each.is_plain for each in details)
        if is_plain and not rules.depends_on_the_item(len(labels), has_run=has_run):
            first = firsts.setdefault((labels, team.issubset(members)), item_id)
            if first != item_id:
                same_as[item_id] = first
    return same_as


def copy_outcomes(
    project: Project,
    settled: Sequence[ItemContext],
    same_as: Mapping[int, int],
    answers: Mapping[int, Sequence[ImportedAnswer]],
    now: datetime,
) -> None:
    """Give items their reviews, and the outcome of a settled item with the same answers. `now` must
    precede the settling, so that a review comes before what it decided."""
    followers = {first: list[int]() for first in same_as.values()}
    for item_id, first in same_as.items():
        followers[first].append(item_id)
    counts = Counter({item_key(Item()): -len(same_as)})
    for context in settled:
        if item_ids := followers.get(context.item.pk):
            settle_alike(context.item, item_ids)
            counts[item_key(context.item)] += len(item_ids)
            people = Counter(each.member_id for key in item_ids for each in answers[key])
            for member_id, count in people.items():
                review = Review(member_id=member_id, kind=Review.Kind.IMPORT)
                counts.update(dict.fromkeys(keys_of(context.item, [review], [])[1:], count))
    add_deltas(project.pk, counts)

    constant = (Review.Kind.IMPORT.value, True, "", "")
    insert_rows(
        Review,
        ("item", "member", "label", "created_at", "kind", "counts", "choice", "note"),
        [
            (item_id, member_id, label_id, min(details.at or now, now), *constant)
            for item_id in same_as
            for member_id, label_id, details in answers[item_id]
        ],
    )
    insert_copies(Decision, same_as)
    insert_copies(OutboxEvent, same_as)
