"""The figures that an operator watches."""

import shutil
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple, cast

from django.conf import settings
from django.db.models import Max, Min, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from labels.models import Delivery, Flag, Item, Job, Project, Run
from labels.models.jobs import PENDING
from labels.queries.delivery.webhooks import with_backlog
from labels.queries.reports.overview import totals_of
from labels.queries.reviewing.queues import unchecked_sample, unstarted_items
from labels.queries.workers import last_sweep

MEANINGS = {
    "queue_depth": "Items that wait for a reviewer or for an expert.",
    "oldest_wait_seconds": "How long the item that has waited longest has done so.",
    "last_good_run_timestamp_seconds": "When the last run that was published ended.",
    "job_wait_seconds": "How long a background job has been due without a worker.",
    "job_attempts": "The attempts so far at a job that has not ended.",
    "webhook_deliveries": "Events that have not arrived.",
    "home_free_bytes": "The room on the disk of this host's home.",
    "worker_heartbeat_timestamp_seconds": "When beat, the broker and a worker last all worked.",
}


class Sample(NamedTuple):
    name: str
    labels: dict[str, str]
    value: float


def samples() -> Iterator[Sample]:
    now, seen_at = timezone.now(), last_sweep()
    yield Sample("worker_heartbeat_timestamp_seconds", {}, seen_at.timestamp() if seen_at else 0)
    yield Sample("home_free_bytes", {}, shutil.disk_usage(settings.HOME).free)
    for project in Project.objects.filter(is_archived=False).order_by("id"):
        for name, labels, value in _of_project(project, now):
            yield Sample(name, {"project": project.slug, **labels}, value)


def _of_project(project: Project, now: datetime) -> Iterator[Sample]:
    def since(*times: datetime | None) -> float:
        return max([0.0, *((now - at).total_seconds() for at in times if at)])

    totals, items = totals_of(project), Item.objects.filter(project=project)
    batch = unstarted_items(project).aggregate(first=Min("batch"))["first"]
    arrived = _earliest(project.imports.filter(batch=batch), "created_at") if batch else None
    yield Sample("queue_depth", {"queue": "review"}, totals.unstarted + totals.started)
    yield Sample("queue_depth", {"queue": "expert"}, totals.for_experts)
    queued, escalated = _earliest(items, "queued_at"), _earliest(items, "escalated_at")
    drawn = unchecked_sample(project.pk).aggregate(first=Min("checks__drawn_at"))["first"]
    flagged = _earliest(Flag.objects.filter(project=project, state=Flag.State.OPEN), "opened_at")
    yield Sample("oldest_wait_seconds", {"queue": "review"}, since(arrived, queued))
    yield Sample("oldest_wait_seconds", {"queue": "expert"}, since(flagged, drawn, escalated))

    ended = Run.objects.filter(pk=project.run_id or 0).values_list("finished_at", flat=True).first()
    yield Sample("last_good_run_timestamp_seconds", {}, ended.timestamp() if ended else 0)
    # Of a kind with several jobs, the worst.
    jobs = Job.objects.filter(PENDING, project=project).values_list("kind")
    worst = jobs.annotate(at=Min(Coalesce("lease_until", "due_at")), tries=Max("attempts"))
    for kind, at, attempts in worst:
        yield Sample("job_wait_seconds", {"kind": kind}, since(at))
        yield Sample("job_attempts", {"kind": kind}, attempts)
    backlogs = [backlog for _, backlog in with_backlog(project.webhooks.all())]
    for state in (Delivery.State.WAITING, Delivery.State.FAILED):
        yield Sample("webhook_deliveries", {"state": state}, sum(each[state] for each in backlogs))


def _earliest(rows: QuerySet[Any], name: str) -> datetime | None:
    known = rows.filter(**{f"{name}__isnull": False}).order_by(name)
    return cast("datetime | None", known.values_list(name, flat=True).first())
