"""Fitting an item's holds, counts and place in the queue to the reviews that it should have.

This is a step of `settling`, and nothing else may call it.
"""

from datetime import datetime

from labels.models import Assignment, Queue
from labels.queries.reviewing.contexts import ItemContext


def fit_slots(context: ItemContext, slots: int, now: datetime) -> list[Assignment]:
    """Give the item this many slots, and return the holds that it can no longer honour."""
    item, count = context.item, context.count
    kept = context.live_holds(now)[: slots - count]
    lapsed = [
        hold
        for hold in context.assignments_in(Queue.REVIEW, Assignment.State.HELD)
        if (hold.expires_at <= now if hold.is_gold else hold not in kept)
    ]
    lapsed += [
        hold
        for hold in context.assignments_in(Queue.EXPERT, Assignment.State.HELD)
        if hold.expires_at <= now or context.is_ruled or _has_reviewed_since(context, hold)
    ]
    for hold in lapsed:
        hold.state = Assignment.State.LAPSED

    item.slots, item.review_count, item.hold_count = slots, count, len(kept)
    item.is_split = len(set(context.answers)) > 1
    if not item.free_slots:
        item.queued_at = None
    elif item.queued_at is None or lapsed:
        # A lapsed hold makes the item new to its holder, who only looks past `seen_until`.
        item.queued_at = now
    return lapsed


def _has_reviewed_since(context: ItemContext, hold: Assignment) -> bool:
    """Whether the expert has reviewed the item meanwhile, and so must give way."""
    return any(
        each.member_id == hold.member_id and each.created_at >= hold.handed_at
        for each in context.reviews
    )
