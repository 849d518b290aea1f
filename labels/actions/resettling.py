"""Deciding again on items in progress, after the flow or the team has changed."""

from django.db import transaction

from labels.actions.jobs import doing_job, request_job, silent
from labels.actions.leases import Lease
from labels.actions.locks import lock_cases
from labels.actions.settling import settle
from labels.models import Assignment, Item, Job, Project
from labels.queries.chunks import batched

CASES_PER_STEP = 500


def request_resettling(project_id: int) -> None:
    """Call this in the change's transaction.

    The work is done here right after the commit, and by a worker if this process dies first.
    """

    def resettle_now() -> None:
        with doing_job(project_id, Job.Kind.RESETTLE, "change", silent) as lease:
            resettle(lease)

    transaction.on_commit(resettle_now)
    request_job(project_id, Job.Kind.RESETTLE)


def resettle(lease: Lease) -> None:
    items = Item.objects.filter(project=lease.project_id).values_list("id", flat=True)
    holds = Assignment.objects.filter(project=lease.project_id, state=Assignment.State.HELD)
    in_progress = {
        *items.filter(queued_at__isnull=False),
        *items.filter(escalated_at__isnull=False),
        *holds.values_list("item", flat=True),
    }
    for item_ids in batched(sorted(in_progress), CASES_PER_STEP):
        with lease.step():
            cases = lock_cases(item_ids)
            settle(Project.objects.get(pk=lease.project_id), cases)
