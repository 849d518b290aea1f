"""Planning the adaptive flow's next round.

Only this job commits budget, and only one process holds it. It takes back the requests' credit
before it counts what is spent, and gives new credit last, so the count cannot be outrun.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import batched

from django.db.models import Q
from django.utils import timezone

from labels.actions.jobs.dispatch import request_job
from labels.actions.jobs.leases import Lease
from labels.actions.locks import lock_items
from labels.actions.reviewing.budget_credit import withdraw_credit
from labels.actions.reviewing.flagging import refresh_flags
from labels.actions.reviewing.resettling import ITEMS_PER_STEP
from labels.actions.reviewing.settling import settle
from labels.models import BudgetCredit, Job, Project
from labels.models.jobs import PENDING
from labels.queries.reviewing import budget
from labels.queries.reviewing.changes import (
    REST_FACTOR,
    last_visible_change,
    reviews_since_last_run,
)
from labels.queries.reviewing.queues import gold_items
from labels.rules.budget import AllocationRound, Ledger, plan_round
from labels.rules.reasons import Reason

AFTER_A_RUN = "run"
# The next round is planned when no more than this part of the last one is left.
LOW_WATER = 1 / 8
MOST_TRIES = 20


def spend(lease: Lease) -> None:
    project = Project.objects.get(pk=lease.project_id)
    if not project.rules.has_budget:
        return
    started, seen = timezone.now(), last_visible_change(project)
    with lease.step():
        BudgetCredit.objects.get_or_create(project=project)
    ledger = budget.ledger_of(project)
    if ledger.spare < 0:
        _take_back(lease, project, -ledger.spare)
    is_busy = budget.reviews_in_reach(project) > LOW_WATER * ledger.round_size
    is_after_a_run = lease.cause == AFTER_A_RUN
    is_busy |= _has_a_sound_run_coming(project, is_after_a_run)
    if is_busy or (not is_after_a_run and _waits_for_a_run(project, ledger)):
        seen = 0
    else:
        # In a small team, a whole round can turn out to have nobody left to review it.
        for _ in range(MOST_TRIES):
            if not _plan(lease, project) or budget.granted_items(project).exists():
                break
            project = Project.objects.get(pk=project.pk)

    now = timezone.now()
    with lease.step():
        rests_until = now + REST_FACTOR * (now - started)
        BudgetCredit.objects.filter(project=project).update(
            planned_through=seen, rests_until=rests_until
        )


def _has_a_sound_run_coming(project: Project, is_after_a_run: bool) -> bool:
    """Whether a run is due to replace one that a void or a merge has outdated."""
    if project.sound_run or not project.run:
        return False
    coming = Q(due_at__isnull=False) if is_after_a_run else PENDING
    return project.jobs.filter(coming, kind=Job.Kind.RETRAIN).exists()


def _waits_for_a_run(project: Project, ledger: Ledger) -> bool:
    """Whether the round needs a newer run, which it then asks for. Every run starts a round."""
    if ledger.is_gathering or (project.run and not project.schedule.enabled):
        return False
    if not ledger.outdates_run(reviews_since_last_run(project)):
        return False
    retraining = project.jobs.filter(kind=Job.Kind.RETRAIN)
    if not retraining.filter(PENDING).exists():
        request_job(project.pk, Job.Kind.RETRAIN, "next wave")
    return True


def _plan(lease: Lease, project: Project) -> bool:
    """Plan and start one round. Returns whether it asked for any review."""
    if not project.rules.has_budget:
        return False
    with lease.step():
        withdraw_credit(project.pk)
    ledger, allocation = budget.ledger_of(project), AllocationRound()
    if not ledger.is_gathering:
        allocation = plan_round(ledger, list(budget.candidates_of(project, ledger)))
        _settle(lease, allocation.outdated)
        _settle(lease, allocation.closing, closing=Reason.BUDGET_SPENT)
        if allocation.closing:
            refresh_flags(project.pk)
    if ledger.has_backlog and not allocation.further and gold_items(project).exists():
        for_gold = math.ceil(project.gold_share * max(ledger.items, 100))
        allocation = replace(allocation, credit=max(min(ledger.spare, for_gold), 0))

    # Credit comes first, or the round's quickest reviews would find none.
    with lease.step():
        level = allocation.level if allocation.further else None
        unchanged = BudgetCredit.objects.filter(project=project, project__budget=project.budget)
        unchanged.update(credit=allocation.credit, level=level)
    _settle(lease, allocation.further, grant=True)
    return bool(allocation.further)


def _take_back(lease: Lease, project: Project, count: int) -> None:
    """Cancel the newest reviews that nobody has taken yet, after the budget was lowered."""
    with lease.step():
        withdraw_credit(project.pk)
    newest = budget.granted_items(project).order_by("-queued_at").values_list("id", flat=True)
    _settle(lease, list(newest[:count]), closing=Reason.BUDGET_SPENT, takes_back=True)


def _settle(
    lease: Lease,
    item_ids: Iterable[int],
    *,
    grant: bool = False,
    closing: Reason | None = None,
    takes_back: bool = False,
) -> None:
    for chunk in batched(item_ids, ITEMS_PER_STEP):
        with lease.step():
            contexts = [each for each in lock_items(chunk) if not each.item.hold_count]
            contexts = [each for each in contexts if takes_back or not each.item.free_slots]
            for context in contexts:
                context.is_granted, context.closing = grant, closing
            settle(Project.objects.get(pk=lease.project_id), contexts)
