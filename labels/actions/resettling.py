"""Deciding again on items in progress, after the flow or the team has changed."""

from labels.actions.jobs import request_job_now
from labels.actions.leases import Lease
from labels.actions.locks import lock_cases
from labels.actions.settling import settle
from labels.formats import batched
from labels.models import Assignment, Item, Job, Project
from labels.rules.flows import Flow, Reason
from labels.rules.words import State

CASES_PER_STEP = 500


def request_resettling(project_id: int) -> None:
    """Call this in the change's transaction."""
    request_job_now(project_id, Job.Kind.RESETTLE)


def resettle(lease: Lease) -> None:
    items = Item.objects.filter(project=lease.project_id).values_list("id", flat=True)
    holds = Assignment.objects.filter(project=lease.project_id, state=Assignment.State.HELD)
    in_progress = {
        *items.filter(queued_at__isnull=False),
        *items.filter(escalated_at__isnull=False),
        *holds.values_list("item", flat=True),
    }
    if Project.objects.get(pk=lease.project_id).flow != Flow.ADAPTIVE:
        in_progress.update(items.filter(state=State.PROVISIONAL, doubt__isnull=False))
    for item_ids in batched(sorted(in_progress), CASES_PER_STEP):
        with lease.step():
            cases = lock_cases(item_ids)
            for case in cases:
                # A panel that ran out of people may have more now.
                case.is_reopened = case.item.reason == Reason.PANEL_CLOSED
            settle(Project.objects.get(pk=lease.project_id), cases)
