"""Deciding again on items in progress, after the flow or the team has changed."""

from collections.abc import Iterable
from itertools import batched

from django.db.models import QuerySet

from labels.actions.jobs.dispatch import request_job_by_size
from labels.actions.jobs.leases import Lease
from labels.actions.locks import lock_items
from labels.actions.reviewing.settling import settle
from labels.models import Assignment, Item, Job, Project
from labels.queries.reviewing import queues
from labels.queries.reviewing.counters import Kind, counters_of
from labels.rules.enums import State
from labels.rules.reasons import Reason

ITEMS_PER_STEP = 500
_SHORT_OF_PEOPLE = (Reason.NO_REVIEWER, Reason.PANEL_CLOSED)
_LARGEST_TEAM = 1_000_000


def request_resettling(project: Project) -> None:
    """Ask for the started items to be decided again, in the transaction that changes the flow."""
    waiting = (State.EXPERT, State.PROVISIONAL)
    count = counters_of(project).count_items(lambda each: each.is_queued or each.state in waiting)
    request_job_by_size(project.pk, Job.Kind.RESETTLE, count)


def request_restaffing(project: Project) -> None:
    """Ask for the waiting items to be decided again, in the transaction that changes the team."""
    stranded = counters_of(project).count_items(lambda each: each.reason in _SHORT_OF_PEOPLE)
    request_job_by_size(project.pk, Job.Kind.RESTAFF, stranded + _freshest_reviewer(project)[0])


def resettle(lease: Lease) -> None:
    items = _item_ids(lease)
    in_progress = set(items.filter(queued_at__isnull=False))
    in_progress.update(items.filter(escalated_at__isnull=False))
    if not Project.objects.get(pk=lease.project_id).rules.has_budget:
        in_progress.update(items.filter(state=State.PROVISIONAL, doubt__isnull=False))
    _settle_with_held_items(lease, in_progress)


def restaff(lease: Lease) -> None:
    """Decide again on the items that had no reviewer left, and on those that may have none now."""
    items = _item_ids(lease)
    affected = set(items.filter(escalated_at__isnull=False, reason__in=_SHORT_OF_PEOPLE))
    seen, member_id = _freshest_reviewer(Project.objects.get(pk=lease.project_id))
    if seen:
        can_take = queues.started(member_id, lease.project_id, None, False)
        queued = set(items.filter(queued_at__isnull=False))
        affected |= queued.difference(can_take.values_list("id", flat=True))
    _settle_with_held_items(lease, affected)


def _freshest_reviewer(project: Project) -> tuple[int, int]:
    """The fewest queued items that any expected reviewer has seen, and who that is."""
    seen = counters_of(project).members[Kind.SEEN]
    team = queues.expected_reviewers(project, _LARGEST_TEAM)
    return min(((seen[member_id], member_id) for member_id in team), default=(0, 0))


def _item_ids(lease: Lease) -> QuerySet[Item, int]:
    return Item.objects.filter(project=lease.project_id).values_list("id", flat=True)


def _settle_with_held_items(lease: Lease, item_ids: Iterable[int]) -> None:
    holds = Assignment.objects.filter(project=lease.project_id, state=Assignment.State.HELD)
    for step in batched(sorted({*item_ids, *holds.values_list("item", flat=True)}), ITEMS_PER_STEP):
        with lease.step():
            contexts = lock_items(step)
            for context in contexts:
                # A panel that ran out of people may have more now.
                context.is_reopened = context.item.reason == Reason.PANEL_CLOSED
            settle(Project.objects.get(pk=lease.project_id), contexts)
