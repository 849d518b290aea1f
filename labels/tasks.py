"""Thin Celery wrappers. Each can be killed, or run twice."""

from celery import shared_task

from labels.actions import sweeping
from labels.actions.jobs import dispatch
from labels.actions.retention import erasing
from labels.models import Job


@shared_task(name="labels.run_job")
def run_job(project_id: int, kind: str, subject: int = 0) -> None:
    run = dispatch.run_job_on_own_thread if kind == Job.Kind.DELIVER else dispatch.run_job
    run(project_id, Job.Kind(kind), subject)


@shared_task(name="labels.sweep")
def sweep() -> None:
    sweeping.sweep()


@shared_task(name="labels.rewind_searches")
def rewind_searches() -> None:
    sweeping.rewind_searches()


@shared_task(name="labels.flush_old_pages")
def flush_old_pages() -> None:
    erasing.flush_old_pages()
