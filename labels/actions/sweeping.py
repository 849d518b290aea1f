"""What beat starts: the checks that keep anything from being stuck."""

from datetime import datetime

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone

from labels.actions.importing.uploads import discard_old_drafts
from labels.actions.jobs.dispatch import request_job, wake_worker
from labels.actions.jobs.leases import waiting_for_a_worker
from labels.actions.projects.projects import plan_nightly_run
from labels.actions.reviewing.assigning import release_expired, rewind_search
from labels.actions.reviewing.counting import FEWEST_TO_MERGE, merge_deltas
from labels.actions.reviewing.resettling import ITEMS_PER_STEP
from labels.actions.submissions import forget_old_submissions
from labels.models import Assignment, CounterDelta, Heartbeat, Job, Member, Project, Schedule
from labels.models.jobs import PENDING
from labels.queries.access import existing_projects
from labels.queries.delivery.webhooks import has_work, ready_webhooks
from labels.queries.reviewing.budget import round_is_due
from labels.queries.reviewing.changes import anything_has_changed, enough_has_changed
from labels.queries.workers import SWEEP
from labels.rules.flows import Flow


def sweep() -> None:
    now = timezone.now()
    Heartbeat.objects.update_or_create(name=SWEEP, defaults={"seen_at": now})

    discard_old_drafts()
    forget_old_submissions()
    for job in Job.objects.filter(waiting_for_a_worker(now)):
        wake_worker(job.project_id, job.kind, job.subject)

    unmerged = CounterDelta.objects.filter(is_merged=False)
    crowded = unmerged.values("project").annotate(rows=Count("*")).filter(rows__gt=FEWEST_TO_MERGE)
    for project_id in crowded.values_list("project", flat=True):
        merge_deltas(project_id)

    expired = Assignment.objects.filter(state=Assignment.State.HELD, expires_at__lte=now)
    for project in existing_projects().filter(pk__in=expired.values("project")):
        with transaction.atomic():
            release_expired(project, limit=ITEMS_PER_STEP)

    busy = Job.objects.filter(PENDING).values("project")
    delivering = Job.objects.filter(PENDING, kind=Job.Kind.DELIVER).values("subject")
    for webhook in ready_webhooks(now).exclude(pk__in=delivering):
        if has_work(webhook, now):
            request_job(webhook.project_id, Job.Kind.DELIVER, subject=webhook.pk)

    flows = [flow for flow in Flow if flow.rules.has_budget]
    budgeted = Project.objects.filter(flow__in=flows, applying_import=False, is_archived=False)
    for project in budgeted.exclude(pk__in=busy.filter(kind=Job.Kind.SPEND)):
        if round_is_due(project, now):
            request_job(project.pk, Job.Kind.SPEND)

    _start_nightly_runs(now)
    retraining = busy.filter(kind=Job.Kind.RETRAIN)
    schedules = _schedules().exclude(project__in=retraining)
    for schedule in schedules.select_related("project"):
        if enough_has_changed(schedule, now):
            request_job(schedule.project_id, Job.Kind.RETRAIN, "labels changed")


def _schedules() -> QuerySet[Schedule]:
    archived = Project.objects.filter(is_archived=True)
    return Schedule.objects.filter(enabled=True).exclude(project__in=archived)


def _start_nightly_runs(now: datetime) -> None:
    """Start the runs that are due. One that the workers missed starts late, and once."""
    due = _schedules().exclude(nightly_due_at__gt=now)
    for schedule_id in due.values_list("pk", flat=True):
        with transaction.atomic():
            for schedule in due.select_for_update().filter(pk=schedule_id):
                if schedule.nightly_due_at and anything_has_changed(schedule.project):
                    request_job(schedule.project_id, Job.Kind.RETRAIN, "nightly")
                plan_nightly_run(schedule)


def rewind_searches() -> None:
    searching = Member.objects.filter(is_active=True, seen_until__isnull=False)
    for member in searching.select_related("project"):
        rewind_search(member)
