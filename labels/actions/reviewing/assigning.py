"""Handing out work, and taking back holds that have run out."""

from datetime import datetime, timedelta
from itertools import count

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from labels.actions.locks import first_free, lock_first, lock_items, lock_member
from labels.actions.reviewing.gold import draw_gold
from labels.actions.reviewing.settling import settle
from labels.db.bulk import insert_one, update_all
from labels.db.prepared import prepared
from labels.errors import Conflict, Invalid
from labels.models import Assignment, Item, Member, Project, Queue, Role
from labels.queries.access import require_role, require_unsuspended
from labels.queries.reviewing import queues
from labels.queries.reviewing.blind import BlindItem, blind_item
from labels.queries.reviewing.contexts import ItemContext, load_contexts
from labels.rules.reasons import Reason

MAX_AHEAD = 5
# A request frees a bounded number of expired holds. The sweep frees the rest.
RELEASES_PER_REQUEST = 50
# An item can commit this long after the moment that it is queued under, and still be found.
COMMIT_LAG = timedelta(seconds=5)
# While flags wait too, one in so many of an expert's items is from the random sample.
CHECK_EVERY = 5
# A wait is in vain only if somebody else took that item's last slot meanwhile.
WAITS_FOR_BUSY_ITEMS = 8


def take_next(member: Member, queue: Queue = Queue.REVIEW, ahead: int = 0) -> list[BlindItem]:
    """The member's open assignments, topped up to one and `ahead` more. Empty if nothing waits."""
    if not 0 <= ahead <= MAX_AHEAD:
        raise Invalid(f"ahead must be between 0 and {MAX_AHEAD}.")
    member, holds = _top_up(member, queue, ahead)
    # The search passes over items that other requests have locked, and they may be the last ones.
    for _ in range(WAITS_FOR_BUSY_ITEMS):
        if holds or (busy := _first_waiting(member, queue)) is None:
            break
        member, holds = _top_up(member, queue, ahead, wait_for=busy)
    return [blind_item(member.project, hold) for hold in holds]


def release_expired(project: Project, limit: int) -> None:
    """Free the slots whose holds have expired. Call this inside a transaction."""
    if item_ids := [key for (key,) in _expired(project.pk, timezone.now(), most=limit)]:
        settle(project, lock_items(item_ids, skip_locked=True))


def release_holds(member: Member, queue: Queue) -> None:
    """Free the member's holds. A late answer still counts while its slot is free."""
    with transaction.atomic():
        member = lock_member(member)
        holds = _held_by(member.pk, queue)
        item_ids = list(holds.values_list("item", flat=True))
        lock_items(item_ids)
        holds.update(expires_at=timezone.now())
        settle(member.project, lock_items(item_ids))


def take_slot(context: ItemContext, assignment: Assignment) -> None:
    """Give the assignment the lowest slot that is neither held nor answered."""
    taken = context.assignments_in(Queue.REVIEW, Assignment.State.HELD, Assignment.State.ANSWERED)
    numbers = {each.slot for each in taken}
    assignment.slot = next(number for number in count(1) if number not in numbers)
    assignment.state = Assignment.State.HELD


def rewind_search(member: Member) -> None:
    """Make the member's search reach any item that it passed over.

    That takes a commit later than COMMIT_LAG, or hosts whose clocks differ by as much.
    """
    first = _first_queued(member, since=None)
    if first is not None:
        Member.objects.filter(pk=member.pk, seen_until__gt=first).update(seen_until=first)


@transaction.atomic
def _top_up(
    member: Member, queue: Queue, ahead: int, wait_for: int | None = None
) -> tuple[Member, list[Assignment]]:
    member = lock_member(member)
    require_unsuspended(member)
    if queue == Queue.EXPERT:
        require_role(member, Role.EXPERT)
    if wait_for is not None:
        # Before any other item's lock, so that two requests never wait for each other.
        lock_items([wait_for])
    now = timezone.now()
    holds = _renew_holds(member, queue, now)[: ahead + 1]
    if len(holds) <= ahead:
        if len(member.project.classes) < 2:
            raise Conflict("The project needs at least two classes. Ask its lead to add them.")
        release_expired(member.project, limit=RELEASES_PER_REQUEST)
        take = _take_as_expert if queue == Queue.EXPERT else _take_as_reviewer
        while len(holds) <= ahead and (hold := take(member, now)):
            holds.append(hold)
    return member, holds


def _first_waiting(member: Member, queue: Queue) -> int | None:
    """An item that the member could take, whether or not it is locked."""
    project, now = member.project, timezone.now()
    if queue == Queue.EXPERT:
        waiting = queues.expert_queues(member, now)
    else:
        # In the order that an item passes through them, so that one on its way is in either.
        started = queues.started(member.pk, project.pk, member.seen_until, project.applying_import)
        waiting = [queues.unstarted_items(project), started]
    return next((key for items in waiting for key in items.values_list("id", flat=True)[:1]), None)


def _renew_holds(member: Member, queue: Queue, now: datetime) -> list[Assignment]:
    holds = sorted(_holds(member.pk, queue=queue), key=lambda hold: (hold.handed_at, hold.pk))
    length = timedelta(minutes=member.project.hold_minutes)
    if any(hold.expires_at < now + length / 2 for hold in holds):
        # Under the items' locks, like every change to a hold. One that has just lapsed is gone.
        lock_items([hold.item_id for hold in holds])
        mine = _held_by(member.pk, queue)
        mine.update(expires_at=now + length)
        still_held = set(mine.values_list("id", flat=True))
        holds = [hold for hold in holds if hold.pk in still_held]
    return holds


def _take_as_reviewer(member: Member, now: datetime) -> Assignment | None:
    project, since = member.project, member.seen_until
    first = _first_queued(member, since)
    # Only this unlocked read may move the search on: a locking one passes over busy items.
    seen_until = min(first or now, now - COMMIT_LAG)
    if member.seen_until is None or seen_until > member.seen_until + timedelta(seconds=1):
        member.seen_until = seen_until
        update_all([member], ["seen_until"])

    if gold := draw_gold(member, has_started_work=first is not None):
        hold = Assignment(project=member.project, member=member, queue=Queue.REVIEW, is_gold=True)
        _hand_over(hold, gold, member.project, now)
        return hold
    is_applying = project.applying_import
    if first is not None and (items := _lock_started(member.pk, project.pk, first, is_applying)):
        (context,) = load_contexts(items)
        hold = _hold_slot(member, context, now)
        # The flow may have changed, and closed the slot, since the item was queued.
        if hold.state == Assignment.State.HELD:
            return hold
    items = _lock_unstarted(project.pk, project.published_batch, is_applying)
    return _hold_slot(member, ItemContext(items[0]), now) if items else None


def _first_queued(member: Member, since: datetime | None) -> datetime | None:
    times = _queued_times(member.pk, member.project_id, since, member.project.applying_import)
    return times[0][0] if times else None


def _hold_slot(member: Member, context: ItemContext, now: datetime) -> Assignment:
    lapsed = context.assignments_in(Queue.REVIEW, Assignment.State.LAPSED)
    hold = next((each for each in lapsed if each.member_id == member.pk), None)
    if hold is None:
        hold = Assignment(project=member.project, member=member, queue=Queue.REVIEW, state="")
        context.assignments.append(hold)
    hold.is_panel = context.item.reason == Reason.WITH_PANEL
    take_slot(context, hold)
    _hand_over(hold, context.item, member.project, now)
    settle(member.project, [context])
    return hold


def _take_as_expert(expert: Member, now: datetime) -> Assignment | None:
    escalated, flags, checks = queues.expert_queues(expert, now)
    item = _lock_for_expert(escalated) or _flag_or_check(expert, flags, checks)
    if item is None:
        return None
    (context,) = load_contexts([item])
    # Taking up their own lapsed hold keeps a first answer, and its note, over a reload.
    lapsed = reversed(context.assignments_in(Queue.EXPERT, Assignment.State.LAPSED))
    hold = next((each for each in lapsed if each.member_id == expert.pk), None)
    if hold is None or context.ruling_since(hold):
        hold = Assignment(project=expert.project, member=expert, queue=Queue.EXPERT)
    hold.state = Assignment.State.HELD
    _hand_over(hold, item, expert.project, now)
    return hold


def _flag_or_check(expert: Member, flags: QuerySet[Item], checks: QuerySet[Item]) -> Item | None:
    is_checks_turn = (expert.expert_turns + 1) % CHECK_EVERY == 0
    for queue in (checks, flags) if is_checks_turn else (flags, checks):
        if item := _lock_for_expert(queue):
            if queue is checks:
                item.checks.filter(is_current=True).update(was_asked=True)
            expert.expert_turns += 1
            update_all([expert], ["expert_turns"])
            return item
    return None


def _lock_for_expert(queue: QuerySet[Item]) -> Item | None:
    # Another expert's hold may commit between the query's start and its lock. Only a second
    # query can see it.
    while item := lock_first(queue):
        if queue.filter(pk=item.pk).exists():
            break
    return item


def _hand_over(hold: Assignment, item: Item, project: Project, now: datetime) -> None:
    hold.item = item
    # Later than `now` for each further hold of one request, which keeps them in order.
    hold.handed_at = timezone.now()
    hold.expires_at = now + timedelta(minutes=project.hold_minutes)
    if hold.pk:
        hold.save()
    else:
        insert_one(hold)


def _held_by(member_id: int, queue: Queue) -> QuerySet[Assignment]:
    return Assignment.objects.filter(member=member_id, queue=queue, state=Assignment.State.HELD)


@prepared
def _holds(member_id: int, *, queue: Queue) -> QuerySet[Assignment]:
    return _held_by(member_id, queue).select_related("item")


@prepared
def _expired(project_id: int, now: datetime, *, most: int) -> QuerySet[Assignment, tuple[int]]:
    held = Assignment.objects.filter(project=project_id, state=Assignment.State.HELD)
    return held.filter(expires_at__lte=now).values_list("item")[:most]


@prepared
def _queued_times(
    member_id: int, project_id: int, since: datetime | None, is_applying: bool
) -> QuerySet[Item, tuple[datetime | None]]:
    return queues.started(member_id, project_id, since, is_applying).values_list("queued_at")[:1]


@prepared
def _lock_started(
    member_id: int, project_id: int, since: datetime, is_applying: bool
) -> QuerySet[Item]:
    return first_free(queues.started(member_id, project_id, since, is_applying))


@prepared
def _lock_unstarted(project_id: int, batch: int, is_applying: bool) -> QuerySet[Item]:
    return first_free(queues.unstarted(project_id, batch, is_applying))
